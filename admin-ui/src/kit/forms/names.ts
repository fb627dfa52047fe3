import { Component, computed, input, signal } from '@angular/core';
import type { FormControl } from '@angular/forms';
import { MatAutocompleteModule } from '@angular/material/autocomplete';
import { MatChipsModule } from '@angular/material/chips';
import { MatFormFieldModule } from '@angular/material/form-field';
import { words } from '../../core/texts';
import { Icon } from '../icon';
import { controlState } from './control-state';
import { Fault } from './fault';
import { newId } from './ids';

const SUGGESTED = 50;

/** Some of many names, found by typing. */
@Component({
  selector: 'tw-names',
  imports: [Fault, Icon, MatAutocompleteModule, MatChipsModule, MatFormFieldModule],
  template: `
    <label class="label" [for]="id">{{ label() }}</label>
    <mat-form-field appearance="outline" subscriptSizing="dynamic">
      <div class="entries">
        <mat-chip-grid #grid [attr.aria-label]="state.value().length ? label() : null" [disabled]="state.isDisabled()">
          @for (name of state.value(); track name) {
            <mat-chip-row (removed)="remove(name)">
              {{ name }}
              <button matChipRemove type="button" [attr.aria-label]="t.removeItem(name)">
                <tw-icon name="close" />
              </button>
            </mat-chip-row>
          }
        </mat-chip-grid>
        <input
          #text
          autocomplete="off"
          [id]="id"
          [placeholder]="t.search"
          [matChipInputFor]="grid"
          [matAutocomplete]="suggestions"
          (input)="typed.set(text.value)"
        />
      </div>
      <mat-autocomplete
        #suggestions
        autoActiveFirstOption
        hideSingleSelectionIndicator
        [aria-label]="label()"
        (optionSelected)="add($event.option.value); $event.option.deselect(); text.value = ''"
      >
        @for (name of matches(); track name) {
          <mat-option [value]="name">{{ name }}</mat-option>
        }
      </mat-autocomplete>
      @if (hint()) {
        <mat-hint>{{ hint() }}</mat-hint>
      }
    </mat-form-field>
    <tw-fault [text]="state.fault()" />
  `,
  styles: `
    :host {
      --icon-size: 14px;
      --mat-chip-container-height: 26px;
      --mat-chip-outline-color: var(--line);
      --mat-chip-elevated-container-color: var(--sunken);
      --mat-chip-label-text-color: var(--text);
      display: block;
    }
    mat-form-field {
      --mat-form-field-container-vertical-padding: 3px;
    }
    .entries {
      display: flex;
      flex-wrap: wrap;
      align-items: center;
      min-height: 34px;
    }
    mat-chip-grid:has(mat-chip-row) {
      margin: -4px 8px -4px 0;
    }
    input.mat-mdc-chip-input.mat-mdc-chip-input {
      flex: 1 1 60px;
      width: 0;
      height: 34px;
      margin: 0;
    }
  `,
})
export class Names {
  readonly control = input.required<FormControl<string[]>>();
  readonly label = input.required<string>();
  readonly options = input.required<readonly string[] | undefined>();
  readonly hint = input('');
  protected readonly t = words;
  protected readonly id = newId();
  protected readonly typed = signal('');
  protected readonly state = controlState(() => this.control());

  protected readonly matches = computed(() => {
    const [taken, wanted] = [new Set(this.state.value()), this.typed().trim().toLowerCase()];
    return (this.options() ?? [])
      .filter((one) => !taken.has(one) && one.toLowerCase().includes(wanted))
      .slice(0, SUGGESTED);
  });

  protected add(name: string): void {
    this.typed.set('');
    this.set([...this.control().value, name]);
  }

  protected remove(name: string): void {
    this.set(this.control().value.filter((one) => one !== name));
  }

  private set(names: string[]): void {
    this.control().markAsDirty();
    this.control().setValue(names);
  }
}
