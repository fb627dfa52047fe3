import { Component, computed, inject, input, signal, viewChild } from '@angular/core';
import { FormArray, FormGroup } from '@angular/forms';
import { MatButton, MatIconButton } from '@angular/material/button';
import { Router } from '@angular/router';
import { createGroup, getGroup, putGroup } from '../../api';
import { load } from '../../core/load';
import { Callout } from '../../kit/callout';
import { Confirmation } from '../../kit/confirmation';
import { Empty } from '../../kit/empty';
import { controlState } from '../../kit/forms/control-state';
import { control, required } from '../../kit/forms/controls';
import { EditorActions } from '../../kit/forms/editor-actions';
import { Fault } from '../../kit/forms/fault';
import { Field } from '../../kit/forms/field';
import { optionsOf, Select } from '../../kit/forms/select';
import { Submission } from '../../kit/forms/submission';
import { Icon } from '../../kit/icon';
import { LoadState } from '../../kit/load-state';
import { PageHeader } from '../../kit/page-header';
import { Pick, type Suggest } from '../../kit/pick';
import { suggest } from '../../kit/suggestions';
import { guardChanges, type Editor } from '../../kit/unsaved-changes';
import { GroupSize } from './group-size';
import { texts } from './groups.texts';
import { MemberEditor } from './member-editor';
import { MemberSummary } from './member-summary';
import { wholeServer, type Member } from './members';
import { ruleForm, ruleOf } from './rule-form';
import { RulesEditor } from './rules-editor';

@Component({
  selector: 'tw-group-editor-page',
  imports: [
    Callout,
    EditorActions,
    Empty,
    Fault,
    Field,
    GroupSize,
    Icon,
    LoadState,
    MatButton,
    MatIconButton,
    MemberEditor,
    MemberSummary,
    PageHeader,
    Pick,
    RulesEditor,
    Select,
  ],
  templateUrl: 'group-editor-page.html',
  host: { class: 'stack' },
  styles: 'tw-pick { flex: 0 1 240px }',
})
export default class GroupEditorPage implements Editor {
  readonly ref = input<string>();
  private readonly memberEditor = viewChild(MemberEditor);
  private readonly router = inject(Router);
  private readonly confirmation = inject(Confirmation);
  protected readonly t = texts;
  protected readonly optionsOf = optionsOf;
  protected readonly submission = new Submission();
  /** The server whose items are being chosen. */
  protected readonly open = signal<string | undefined>(undefined);

  protected readonly stored = load((stop) => {
    const ref = this.ref();
    return ref === undefined ? undefined : getGroup({ path: { ref }, signal: stop });
  });

  protected readonly form = computed(() => {
    const { name = '', description = '', mode = 'all', members = [], rules = [] } = this.stored.value() ?? {};
    return new FormGroup({
      name: control(name, required),
      description: control(description),
      mode: control(mode),
      members: control(members),
      rules: new FormArray(rules.map(ruleForm)),
    });
  });
  protected readonly mode = controlState(() => this.form().controls.mode).value;
  protected readonly members = controlState(() => this.form().controls.members);
  private readonly typedRules = controlState(() => this.form().controls.rules).value;
  protected readonly rules = computed(() => this.typedRules().map(ruleOf));
  readonly mayLeave = guardChanges(() => this.form().dirty);

  protected readonly back = computed(() => {
    const group = this.stored.value();
    return group ? { link: `/groups/${group.id}`, label: group.name } : { link: '/groups', label: texts.groups };
  });

  protected readonly suggestOthers: Suggest = async ({ q, limit }, stop) => {
    const taken = new Set(this.members.value().map(({ server }) => server));
    const found = await suggest.servers({ q, limit: Math.min(limit + taken.size, 1000) }, stop);
    return found.filter(({ value }) => !taken.has(value)).slice(0, limit);
  };

  protected add(server: string | undefined): void {
    const members = this.members.value();
    if (server === undefined || members.some((member) => member.server === server)) return;
    this.setMembers([wholeServer(server), ...members]);
    this.open.set(server);
  }

  protected setMembers(members: Member[]): void {
    this.form().controls.members.markAsDirty();
    this.form().controls.members.setValue(members);
  }

  protected save(): Promise<void> {
    const member = this.memberEditor()?.form();
    return this.submission.submit(member?.invalid ? member : this.form(), async () => {
      const [typed, before] = [this.form().getRawValue(), this.stored.value()];
      const body = { ...typed, name: typed.name.trim(), rules: typed.rules.map(ruleOf) };
      const notes = before && before.name !== body.name ? [texts.renameEffect(before.name)] : [];
      if (
        before &&
        !(await this.confirmation.review({ kind: 'group', action: 'replace', ref: before.id, body }, notes))
      )
        return;
      const { id } = await (before
        ? putGroup({ path: { ref: before.id }, headers: { 'If-Match': before.etag }, body })
        : createGroup({ body }));
      this.form().markAsPristine();
      await this.router.navigate(['/groups', id]);
    });
  }
}
