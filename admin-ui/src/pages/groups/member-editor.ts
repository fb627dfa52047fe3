import { Component, computed, effect, input, model, signal, untracked } from '@angular/core';
import { FormGroup, type ValidatorFn } from '@angular/forms';
import { Callout } from '../../kit/callout';
import { control, trimmedLinesOf } from '../../kit/forms/controls';
import { Field } from '../../kit/forms/field';
import { Pairs } from '../../kit/forms/pairs';
import { pairsControl, recordOf } from '../../kit/forms/pairs-control';
import { optionsOf } from '../../kit/forms/select';
import { Toggle } from '../../kit/forms/toggle';
import { Segments } from '../../kit/segments';
import { texts } from './groups.texts';
import { ItemPicker } from './item-picker';
import { isPattern, type Member, type MemberKind } from './members';

const onlyPatterns: ValidatorFn = ({ value }) =>
  trimmedLinesOf(value as string).every(isPattern) ? null : { said: () => texts.needsStar };

@Component({
  selector: 'tw-member-editor',
  imports: [Callout, Field, ItemPicker, Pairs, Segments, Toggle],
  template: `
    <tw-segments [label]="t.chooseOf(member().server)" [options]="kinds()" [(value)]="kind" />
    @for (shown of [kind()]; track shown) {
      <tw-item-picker [kind]="shown" [mayPin]="mayPin()" [(member)]="member" />
    }
    @if (kind() === 'tools') {
      @let fields = form().controls;
      <div class="columns">
        @if (!takesAll()) {
          <tw-field
            mono
            type="area"
            placeholder="get_*"
            [label]="t.patterns"
            [hint]="t.patternsHint"
            [control]="fields.patterns"
          />
        }
        <tw-field
          mono
          type="area"
          placeholder="delete_*"
          [label]="t.exceptTools"
          [hint]="t.namesOrPatterns"
          [control]="fields.exceptTools"
        />
      </div>
      <tw-toggle [label]="t.onlyReadOnly" [hint]="t.onlyReadOnlyHint" [control]="fields.readOnly" />
    }
    @if (isAliasTaken()) {
      <tw-callout tone="warn" role="status">{{ t.aliasTaken }}</tw-callout>
    }
    <div class="columns">
      <tw-field [label]="t.alias" [hint]="t.aliasHint" [placeholder]="t.optional" [control]="form().controls.alias" />
      <tw-pairs [label]="t.instanceTags" [control]="form().controls.tags" />
    </div>
  `,
  host: { class: 'stack' },
})
export class MemberEditor {
  readonly member = model.required<Member>();
  readonly members = input.required<Member[]>();
  readonly mayPin = input.required<boolean>();
  protected readonly t = texts;
  protected readonly kind = signal<MemberKind>('tools');
  protected readonly kinds = computed(() =>
    optionsOf({ tools: texts.tools, prompts: texts.prompts, resources: texts.resources }),
  );

  protected readonly isAliasTaken = computed(() => {
    const { alias, server } = this.member();
    return this.members().some((other) => other.server !== server && (other.alias ?? other.server) === alias);
  });
  readonly form = computed(() => {
    const { alias = '', tags, tools, exceptTools, readOnly } = untracked(this.member);
    return new FormGroup({
      alias: control(alias),
      tags: pairsControl(tags),
      patterns: control(tools === 'all' ? '' : tools.filter(isPattern).join('\n'), onlyPatterns),
      exceptTools: control(exceptTools.join('\n')),
      readOnly: control(readOnly),
    });
  });
  protected readonly takesAll = computed(() => this.member().tools === 'all');

  constructor() {
    effect((onCleanup) => {
      const edits = this.form().valueChanges.subscribe(() => this.member.update((member) => this.edited(member)));
      onCleanup(() => edits.unsubscribe());
    });
    effect(() => {
      const { patterns } = this.form().controls;
      if (this.takesAll() && patterns.value) untracked(() => patterns.setValue(''));
    });
  }

  private edited({ tools, ...member }: Member): Member {
    const { alias, tags, patterns, exceptTools, readOnly } = this.form().getRawValue();
    return {
      ...member,
      alias: alias.trim() || undefined,
      tags: recordOf(tags),
      tools:
        tools === 'all'
          ? tools
          : [...tools.filter((name) => !isPattern(name)), ...trimmedLinesOf(patterns).filter(isPattern)],
      exceptTools: trimmedLinesOf(exceptTools),
      readOnly,
    };
  }
}
