import { Component, input, output } from '@angular/core';
import { getKey } from '../api';
import { load } from '../core/load';
import { words } from '../core/texts';
import { Pick, type Suggest } from './pick';
import { suggest } from './suggestions';

/** A key, shown by its name even where it is held by its id. */
@Component({
  selector: 'tw-key-pick',
  imports: [Pick],
  template:
    '<tw-pick [label]="t.key" [suggest]="suggest()" [value]="value()" [shown]="key.value()?.name" (valueChange)="valueChange.emit($event)" />',
})
export class KeyPick {
  readonly value = input.required<string | undefined>();
  readonly suggest = input<Suggest>(suggest.keys);
  readonly valueChange = output<string | undefined>();
  protected readonly t = words;

  protected readonly key = load((signal) => {
    const ref = this.value();
    return ref === undefined ? undefined : getKey({ path: { ref }, signal });
  });
}
