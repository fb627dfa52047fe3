import { CdkTextareaAutosize } from '@angular/cdk/text-field';
import { booleanAttribute, Component, input } from '@angular/core';
import { ReactiveFormsModule, type FormControl } from '@angular/forms';
import { MatInputModule } from '@angular/material/input';
import { controlState } from './control-state';
import { required } from './controls';
import { newId } from './ids';

/** A labelled input, with its hint or its fault below it. */
@Component({
  selector: 'tw-field',
  imports: [CdkTextareaAutosize, MatInputModule, ReactiveFormsModule],
  template: `
    <label class="label" [for]="id">{{ label() }}</label>
    <mat-form-field appearance="outline" subscriptSizing="dynamic">
      @switch (type()) {
        @case ('area') {
          <textarea
            matInput
            cdkTextareaAutosize
            cdkAutosizeMaxRows="20"
            [cdkAutosizeMinRows]="rows()"
            [id]="id"
            [formControl]="control()"
            [placeholder]="placeholder()"
            [class.mono]="mono()"
            [spellcheck]="!mono()"
            [attr.aria-required]="isRequired()"
          ></textarea>
        }
        @case ('number') {
          <input
            matInput
            type="number"
            step="any"
            [id]="id"
            [formControl]="control()"
            [placeholder]="placeholder()"
            [attr.aria-required]="isRequired()"
          />
        }
        @default {
          <input
            matInput
            spellcheck="false"
            autocapitalize="off"
            [type]="type()"
            [id]="id"
            [formControl]="control()"
            [placeholder]="placeholder()"
            [autocomplete]="autocomplete()"
            [class.mono]="mono()"
            [attr.aria-required]="isRequired()"
          />
        }
      }
      @if (unit()) {
        <span matTextSuffix class="muted">{{ unit() }}</span>
      }
      @if (hint()) {
        <mat-hint>{{ hint() }}</mat-hint>
      }
      <mat-error>{{ state.fault() }}</mat-error>
    </mat-form-field>
  `,
  styles: `
    :host {
      display: block;
      min-width: 0;
    }
    .mono.mono.mono {
      font-family: var(--mono);
      font-size: 0.8125rem;
    }
    [matTextSuffix] {
      padding-left: 6px;
      white-space: nowrap;
    }
  `,
})
export class Field {
  readonly control = input.required<
    FormControl<string> | FormControl<number | null> | FormControl<string | number | null>
  >();
  readonly label = input.required<string>();
  readonly type = input<'text' | 'password' | 'email' | 'number' | 'date' | 'datetime-local' | 'area'>('text');
  readonly hint = input('');
  readonly placeholder = input('');
  readonly unit = input('');
  readonly autocomplete = input('off');
  readonly rows = input(2);
  readonly mono = input(false, { transform: booleanAttribute });

  protected readonly id = newId();
  protected readonly state = controlState<unknown>(() => this.control());

  protected isRequired(): boolean {
    return this.control().hasValidator(required);
  }
}
