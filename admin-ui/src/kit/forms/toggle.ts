import { Component, input } from '@angular/core';
import { ReactiveFormsModule, type FormControl } from '@angular/forms';
import { MatSlideToggle } from '@angular/material/slide-toggle';
import { controlState } from './control-state';
import { Fault } from './fault';
import { newId } from './ids';

@Component({
  selector: 'tw-toggle',
  imports: [Fault, MatSlideToggle, ReactiveFormsModule],
  template: `
    <mat-slide-toggle hideIcon [formControl]="control()" [aria-describedby]="id">{{ label() }}</mat-slide-toggle>
    <p class="hint" [id]="id">{{ hint() }}</p>
    <tw-fault [text]="state.fault()" />
  `,
  styles: `
    :host {
      --mat-slide-toggle-label-text-weight: 500;
      display: block;
    }
    p {
      margin: 0 0 0 44px;
    }
  `,
})
export class Toggle {
  readonly control = input.required<FormControl<boolean>>();
  readonly label = input.required<string>();
  readonly hint = input('');
  protected readonly id = newId();
  protected readonly state = controlState(() => this.control());
}
