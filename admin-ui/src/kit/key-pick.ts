import { Component, computed, input, output } from '@angular/core';
import { getKey } from '../api';
import { load } from '../core/load';
import { words } from '../core/texts';
import { Pick, type Suggest } from './pick';
import { suggest } from './suggestions';

export const keyLabel = (name: string, owner: string | null): string => (owner ? `${name} (${owner})` : name);

/** A key, shown by its name even where it is held by its id. */
@Component({
  selector: 'tw-key-pick',
  imports: [Pick],
  template:
    '<tw-pick [label]="t.key" [suggest]="suggest()" [value]="value()" [shown]="shown()" (valueChange)="valueChange.emit($event)" />',
})
export class KeyPick {
  readonly value = input.required<string | undefined>();
  readonly suggest = input<Suggest>(suggest.keys);
  /** For a key that the reader cannot look up, as it is gone or is someone else's. */
  readonly otherwise = input<string>();
  readonly valueChange = output<string | undefined>();
  protected readonly t = words;

  private readonly key = load((signal) => {
    const ref = this.value();
    return ref === undefined ? undefined : getKey({ path: { ref }, signal });
  });
  protected readonly shown = computed(() => {
    const key = this.key.value();
    return key ? keyLabel(key.name, key.owner) : this.otherwise();
  });
}
