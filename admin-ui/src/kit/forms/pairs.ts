import { afterNextRender, booleanAttribute, Component, ElementRef, inject, Injector, input } from '@angular/core';
import type { FormControl } from '@angular/forms';
import { MatButton, MatIconButton } from '@angular/material/button';
import { MatInputModule } from '@angular/material/input';
import { words } from '../../core/texts';
import { Icon } from '../icon';
import { controlState } from './control-state';
import { Fault } from './fault';
import type { Pair } from './pairs-control';

/** Names with values, such as variables, headers or tags. */
@Component({
  selector: 'tw-pairs',
  imports: [Fault, Icon, MatButton, MatIconButton, MatInputModule],
  template: `
    <fieldset>
      <legend>{{ label() }}</legend>
      <div class="stack tight">
        @for (pair of state.value(); track $index) {
          <div class="row line">
            <mat-form-field class="grow" appearance="outline" subscriptSizing="dynamic">
              <input
                #name
                matInput
                autocomplete="off"
                autocapitalize="off"
                spellcheck="false"
                [placeholder]="t.name"
                [attr.aria-label]="t.name"
                [value]="pair.name"
                (input)="put($index, { name: name.value, value: pair.value })"
              />
            </mat-form-field>
            <mat-form-field class="grow" appearance="outline" subscriptSizing="dynamic">
              <input
                #value
                matInput
                autocomplete="off"
                autocapitalize="off"
                spellcheck="false"
                [class.secret]="secret() && !pair.value.startsWith('$')"
                [placeholder]="t.value"
                [attr.aria-label]="t.value"
                [value]="pair.value"
                (focus)="secret() && value.select()"
                (input)="put($index, { name: pair.name, value: value.value })"
              />
            </mat-form-field>
            <button matIconButton type="button" [attr.aria-label]="t.removeItem(pair.name)" (click)="remove($index)">
              <tw-icon name="close" />
            </button>
          </div>
        }
      </div>
      <tw-fault [text]="state.fault()" />
      <div class="row last">
        <button matButton type="button" (click)="add()"><tw-icon name="add" />{{ t.add }}</button>
        <span class="hint">{{ hint() }}</span>
      </div>
    </fieldset>
  `,
  styles: `
    .secret:not(:focus, :placeholder-shown) {
      -webkit-text-security: disc;
    }
    .last {
      gap: 0 8px;
      margin: 2px 0 0 -8px;
    }
    .hint {
      flex: 1 1 200px;
      margin: 0;
    }
  `,
})
export class Pairs {
  readonly control = input.required<FormControl<Pair[]>>();
  readonly label = input.required<string>();
  readonly hint = input('');
  /** A value is hidden unless it is being typed, or names a variable. */
  readonly secret = input(false, { transform: booleanAttribute });
  private readonly host = inject<ElementRef<HTMLElement>>(ElementRef).nativeElement;
  private readonly injector = inject(Injector);
  protected readonly t = words;
  protected readonly state = controlState(() => this.control());

  protected add(): void {
    this.set([...this.control().value, { name: '', value: '' }]);
    afterNextRender(() => [...this.host.querySelectorAll('input')].at(-2)?.focus(), { injector: this.injector });
  }

  protected put(index: number, pair: Pair): void {
    this.set(this.control().value.with(index, pair));
  }

  protected remove(index: number): void {
    this.set(this.control().value.toSpliced(index, 1));
    this.host.querySelector<HTMLElement>('.last button')?.focus();
  }

  private set(pairs: Pair[]): void {
    this.control().markAsDirty();
    this.control().setValue(pairs);
  }
}
