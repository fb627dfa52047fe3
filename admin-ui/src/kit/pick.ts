import { Component, computed, input, linkedSignal, output, signal } from '@angular/core';
import { MatAutocompleteModule } from '@angular/material/autocomplete';
import { MatIconButton } from '@angular/material/button';
import { MatInputModule } from '@angular/material/input';
import { failureTexts } from '../core/failure.texts';
import { load } from '../core/load';
import { defineTexts } from '../core/texts';
import type { Option } from './forms/select';
import { Icon } from './icon';

const texts = defineTexts(
  { noMatch: 'Nothing matches', clear: (label: string) => `Clear: ${label}` },
  { noMatch: '没有匹配项', clear: (label) => `清除：${label}` },
);

/** Gives the first few that hold the text. */
export type Suggest = (query: { q: string | undefined; limit: number }, signal: AbortSignal) => Promise<Option[]>;

const SUGGESTED = 30;

/** One of very many, which the hub suggests as the user types. */
@Component({
  selector: 'tw-pick',
  imports: [Icon, MatAutocompleteModule, MatIconButton, MatInputModule],
  template: `
    <mat-form-field appearance="outline" subscriptSizing="dynamic">
      <input
        #box
        matInput
        autocomplete="off"
        spellcheck="false"
        [placeholder]="placeholder() ?? label()"
        [attr.aria-label]="label()"
        [matAutocomplete]="panel"
        [value]="text()"
        (focus)="typed.set(''); box.select()"
        (input)="typed.set(box.value); text.set(box.value)"
        (blur)="panel.isOpen || settle()"
      />
      @if (value() && isOptional()) {
        <button
          matIconButton
          matIconSuffix
          type="button"
          [attr.aria-label]="t.clear(label())"
          (click)="$event.stopPropagation(); valueChange.emit(undefined)"
        >
          <tw-icon name="close" />
        </button>
      } @else {
        <tw-icon matIconSuffix name="expand" class="muted arrow" />
      }
      <mat-autocomplete
        #panel
        autoActiveFirstOption
        hideSingleSelectionIndicator
        [aria-label]="label()"
        [displayWith]="labelOf"
        (optionSelected)="choose($event.option.value); $event.option.deselect(false)"
        (closed)="settle(); box.value = text()"
      >
        @for (option of options.value(); track option.value) {
          <mat-option [value]="option">
            {{ option.label }}
            @if (option.hint) {
              <span class="muted small">{{ option.hint }}</span>
            }
          </mat-option>
        } @empty {
          <mat-option disabled>{{ nothing() }}</mat-option>
        }
      </mat-autocomplete>
    </mat-form-field>
  `,
  styles: ':host { display: block } .arrow { margin: 0 10px 0 4px }',
})
export class Pick {
  readonly label = input.required<string>();
  readonly placeholder = input<string>();
  readonly suggest = input.required<Suggest>();
  readonly value = input<string>();
  /** How the value reads, if it is an id. */
  readonly shown = input<string>();
  readonly isOptional = input(true);
  readonly valueChange = output<string | undefined>();
  protected readonly t = texts;
  /** Nothing until it first has the focus, so that a page of filters asks the hub for nothing. */
  protected readonly typed = signal<string | undefined>(undefined);
  private readonly settled = computed(() => this.shown() ?? this.value() ?? '');
  protected readonly text = linkedSignal(this.settled);

  protected readonly options = load((stop) => {
    const typed = this.typed()?.trim();
    return typed === undefined ? undefined : this.suggest()({ q: typed || undefined, limit: SUGGESTED }, stop);
  }, 'change');

  protected readonly nothing = computed(() => {
    const failure = this.options.failure();
    if (failure) return failureTexts[failure.code];
    return this.options.isLoading() ? texts.loading : texts.noMatch;
  });

  protected readonly labelOf = (option: Option | null): string => option?.label ?? '';

  protected choose({ value }: Option): void {
    this.typed.set('');
    this.valueChange.emit(value);
  }

  protected settle(): void {
    this.text.set(this.settled());
  }
}
