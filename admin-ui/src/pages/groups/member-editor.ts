import { Component, computed, effect, input, model, signal, untracked } from '@angular/core';
import { FormGroup } from '@angular/forms';
import { Callout } from '../../kit/callout';
import { control } from '../../kit/forms/controls';
import { Field } from '../../kit/forms/field';
import { Pairs } from '../../kit/forms/pairs';
import { pairsControl, recordOf } from '../../kit/forms/pairs-control';
import { optionsOf } from '../../kit/forms/select';
import { Segments } from '../../kit/segments';
import { texts } from './groups.texts';
import { ItemPicker } from './item-picker';
import type { Member, MemberKind } from './members';

@Component({
  selector: 'tw-member-editor',
  imports: [Callout, Field, ItemPicker, Pairs, Segments],
  template: `
    <tw-segments [label]="t.chooseOf(member().server)" [options]="kinds()" [(value)]="kind" />
    @for (shown of [kind()]; track shown) {
      <tw-item-picker [kind]="shown" [mayPin]="mayPin()" [(member)]="member" />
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
    const { alias = '', tags } = untracked(this.member);
    return new FormGroup({ alias: control(alias), tags: pairsControl(tags) });
  });

  constructor() {
    effect((onCleanup) => {
      const edits = this.form().valueChanges.subscribe(({ alias, tags = [] }) =>
        this.member.update((member) => ({ ...member, alias: alias?.trim() || undefined, tags: recordOf(tags) })),
      );
      onCleanup(() => edits.unsubscribe());
    });
  }
}
