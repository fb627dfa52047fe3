import { afterNextRender, Component, ElementRef, inject, Injector, input } from '@angular/core';
import type { FormArray } from '@angular/forms';
import { MatButton } from '@angular/material/button';
import { rowsOf } from '../../../kit/forms/control-state';
import { Field } from '../../../kit/forms/field';
import { Icon } from '../../../kit/icon';
import { DeclaredRow } from '../declared-row';
import { texts } from './credentials.texts';
import { declaredForm, type DeclaredForm } from './per-user-form';

/** The headers or the variables that each user fills in. */
@Component({
  selector: 'tw-declared-fields',
  imports: [DeclaredRow, Field, Icon, MatButton],
  template: `
    <fieldset>
      <legend>{{ t.declared[kind()] }}</legend>
      <div class="stack tight">
        @for (row of rows(); track row) {
          @let fields = row.controls;
          <tw-declared-row [name]="fields.name.value" [required]="fields.required" (remove)="remove($index)">
            <div class="columns">
              <tw-field mono [label]="t.names[kind()]" [control]="fields.name" />
              @if (kind() === 'headers') {
                <tw-field mono [label]="t.prefix" [hint]="t.prefixHint" [control]="fields.prefix" />
              }
            </div>
            <tw-field [label]="t.help" [hint]="t.helpHint" [control]="fields.description" />
          </tw-declared-row>
        }
      </div>
      <button class="add" matButton type="button" (click)="add()"><tw-icon name="add" />{{ t.declare[kind()] }}</button>
    </fieldset>
  `,
  styles: '.add { margin: 2px 0 0 -8px }',
})
export class DeclaredFields {
  readonly list = input.required<FormArray<DeclaredForm>>();
  readonly kind = input.required<'headers' | 'env'>();
  private readonly host = inject<ElementRef<HTMLElement>>(ElementRef).nativeElement;
  private readonly injector = inject(Injector);
  protected readonly t = texts;
  protected readonly rows = rowsOf(() => this.list());

  protected add(): void {
    this.list().markAsDirty();
    this.list().push(declaredForm());
    afterNextRender(() => this.host.querySelector<HTMLElement>('tw-declared-row:last-child input')?.focus(), {
      injector: this.injector,
    });
  }

  protected remove(index: number): void {
    this.list().markAsDirty();
    this.list().removeAt(index);
    this.host.querySelector<HTMLElement>('.add')?.focus();
  }
}
