import { Component, computed, input } from '@angular/core';
import type { FormArray } from '@angular/forms';
import { MatButton, MatIconButton } from '@angular/material/button';
import { listServers } from '../../api';
import { allPages, load } from '../../core/load';
import { controlState } from '../../kit/forms/control-state';
import { Fault } from '../../kit/forms/fault';
import { Field } from '../../kit/forms/field';
import { Pairs } from '../../kit/forms/pairs';
import { optionsOf, Select } from '../../kit/forms/select';
import { Toggle } from '../../kit/forms/toggle';
import { Icon } from '../../kit/icon';
import { LoadState } from '../../kit/load-state';
import { texts } from './groups.texts';
import { EVERYTHING, ruleFor, type Member } from './members';
import { ruleForm, ruleOf, type RuleForm } from './rule-form';
import { RuledServers } from './ruled-servers';

/** A group's rules, each with the servers that it would take in now. */
@Component({
  selector: 'tw-rules-editor',
  imports: [Fault, Field, Icon, LoadState, MatButton, MatIconButton, Pairs, RuledServers, Select, Toggle],
  templateUrl: 'rules-editor.html',
  host: { class: 'card flush' },
  styles: '.columns { --column: 160px } li tw-load-state { padding: 0 }',
})
export class RulesEditor {
  readonly list = input.required<FormArray<RuleForm>>();
  readonly members = input.required<Member[]>();
  protected readonly t = texts;
  protected readonly optionsOf = optionsOf;
  protected readonly kinds = ['tools', 'prompts', 'resources'] as const;
  protected readonly state = controlState(() => this.list());
  private readonly hasRules = computed(() => this.state.value().length > 0);
  protected readonly servers = load(
    (signal) => (this.hasRules() ? allPages((query) => listServers({ query, signal })) : undefined),
    'change',
  );

  protected readonly rows = computed(() => {
    const rules = this.state.value().map(ruleOf);
    const named = new Set(this.members().map(({ server }) => server));
    const others = this.servers.value()?.filter(({ name }) => !named.has(name)) ?? [];
    return this.list().controls.map((form, at) => ({
      form,
      rule: ruleOf(form.getRawValue()),
      servers: others.filter(({ tags }) => ruleFor(rules, tags) === at).map(({ name }) => name),
    }));
  });

  protected add(): void {
    const form = ruleForm({ serverTags: {}, ...EVERYTHING });
    form.controls.serverTags.setValue([{ name: '', value: '' }]);
    this.list().markAsDirty();
    this.list().push(form);
  }

  protected moveUp(index: number): void {
    const form = this.list().at(index);
    this.remove(index);
    this.list().insert(index - 1, form);
  }

  protected remove(index: number): void {
    this.list().markAsDirty();
    this.list().removeAt(index);
  }
}
