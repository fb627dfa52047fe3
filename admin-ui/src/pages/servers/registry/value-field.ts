import { afterNextRender, Component, computed, ElementRef, inject, Injector, input } from '@angular/core';
import { MatButton, MatIconButton } from '@angular/material/button';
import type { RegistryField } from '../../../api';
import { controlState, rowsOf } from '../../../kit/forms/control-state';
import { control } from '../../../kit/forms/controls';
import { Fault } from '../../../kit/forms/fault';
import { Field } from '../../../kit/forms/field';
import { Select } from '../../../kit/forms/select';
import { Icon } from '../../../kit/icon';
import { texts } from './registry.texts';
import { isNeeded, type ValuesControl } from './values-form';

/** One of the things that an entry asks for. */
@Component({
  selector: 'tw-value-field',
  imports: [Fault, Field, Icon, MatButton, MatIconButton, Select],
  template: `
    @for (one of controls(); track one) {
      @let label = t.nthValue(field().label, $index + 1);
      <div class="row line">
        @if (options(); as options) {
          <tw-select class="grow" [label]="label" [hint]="$first ? hint() : ''" [options]="options" [control]="one" />
        } @else {
          <tw-field
            class="grow"
            mono
            [type]="field().isSecret ? 'password' : 'text'"
            [autocomplete]="field().isSecret ? 'new-password' : 'off'"
            [label]="label"
            [hint]="$first ? hint() : ''"
            [placeholder]="$first ? placeholder() : ''"
            [control]="one"
          />
        }
        @if (!$first) {
          <button matIconButton type="button" [attr.aria-label]="t.removeItem(label)" (click)="list().removeAt($index)">
            <tw-icon name="close" />
          </button>
        }
      </div>
    }
    <tw-fault [text]="state.fault()" />
    @if (field().isRepeated) {
      <button class="add" matButton type="button" [attr.aria-label]="t.addValue + ': ' + field().label" (click)="add()">
        <tw-icon name="add" />{{ t.addValue }}
      </button>
    }
  `,
  host: { class: 'stack tight' },
  styles:
    '.row { align-items: start } .row > button { margin-top: 26px } .add { align-self: start; margin: -6px 0 0 -8px }',
})
export class ValueField {
  readonly field = input.required<RegistryField>();
  readonly list = input.required<ValuesControl>();
  private readonly host = inject<ElementRef<HTMLElement>>(ElementRef).nativeElement;
  private readonly injector = inject(Injector);
  protected readonly t = texts;
  protected readonly state = controlState(() => this.list());
  protected readonly controls = rowsOf(() => this.list());

  protected readonly hint = computed(() =>
    [this.field().description, this.field().isSecret && texts.secret].filter(Boolean).join(' · '),
  );

  protected readonly placeholder = computed(() => {
    const field = this.field();
    if (field.default !== null) return texts.byDefault(field.default);
    return [!field.isRequired && texts.optional, field.placeholder].filter(Boolean).join(' · ');
  });

  protected readonly options = computed(() => {
    const field = this.field();
    const choices = field.choices.length === 0 && field.format === 'boolean' ? ['true', 'false'] : field.choices;
    if (choices.length === 0) return undefined;
    const empty = { value: '', label: field.default === null ? texts.unset : texts.byDefault(field.default) };
    return [...(isNeeded(field) ? [] : [empty]), ...[...new Set(choices)].map((value) => ({ value, label: value }))];
  });

  protected add(): void {
    this.list().push(control(''));
    afterNextRender(() => [...this.host.querySelectorAll<HTMLElement>('input, mat-select')].at(-1)?.focus(), {
      injector: this.injector,
    });
  }
}
