import { afterNextRender, Component, computed, ElementRef, inject, Injector, input } from '@angular/core';
import type { FormArray } from '@angular/forms';
import { MatButton } from '@angular/material/button';
import { controlState } from '../../../kit/forms/control-state';
import { Field } from '../../../kit/forms/field';
import { Toggle } from '../../../kit/forms/toggle';
import { Icon } from '../../../kit/icon';
import { texts } from './credentials.texts';
import { declaredForm, type DeclaredForm } from './per-user-form';

/** The headers or the variables that each user fills in. */
@Component({
  selector: 'tw-declared-fields',
  imports: [Field, Icon, MatButton, Toggle],
  template: `
    <fieldset>
      <legend>{{ t.declared[kind()] }}</legend>
      <div class="stack tight">
        @for (row of rows(); track row) {
          @let fields = row.controls;
          <div class="one stack">
            <div class="columns">
              <tw-field mono [label]="t.names[kind()]" [control]="fields.name" />
              @if (kind() === 'headers') {
                <tw-field mono [label]="t.prefix" [hint]="t.prefixHint" [control]="fields.prefix" />
              }
            </div>
            <tw-field [label]="t.help" [hint]="t.helpHint" [control]="fields.description" />
            <div class="row spread">
              <tw-toggle [label]="t.required" [control]="fields.required" />
              <button
                matButton
                type="button"
                [attr.aria-label]="t.removeItem(fields.name.value)"
                (click)="remove($index)"
              >
                {{ t.remove }}
              </button>
            </div>
          </div>
        }
      </div>
      <button class="add" matButton type="button" (click)="add()"><tw-icon name="add" />{{ t.declare[kind()] }}</button>
    </fieldset>
  `,
  styles: `
    .one {
      gap: 12px;
      padding: 14px 14px 8px;
      border: 1px solid var(--line);
      border-radius: 8px;
    }
    .add {
      margin: 2px 0 0 -8px;
    }
  `,
})
export class DeclaredFields {
  readonly list = input.required<FormArray<DeclaredForm>>();
  readonly kind = input.required<'headers' | 'env'>();
  private readonly host = inject<ElementRef<HTMLElement>>(ElementRef).nativeElement;
  private readonly injector = inject(Injector);
  protected readonly t = texts;
  private readonly typed = controlState(() => this.list()).value;
  protected readonly rows = computed(() => {
    this.typed();
    return [...this.list().controls];
  });

  protected add(): void {
    this.list().markAsDirty();
    this.list().push(declaredForm());
    afterNextRender(() => this.host.querySelector<HTMLElement>('.one:last-child input')?.focus(), {
      injector: this.injector,
    });
  }

  protected remove(index: number): void {
    this.list().markAsDirty();
    this.list().removeAt(index);
    this.host.querySelector<HTMLElement>('.add')?.focus();
  }
}
