import { Component, DestroyRef, effect, inject, input, output, viewChild, type ElementRef } from '@angular/core';
import { MatInputModule } from '@angular/material/input';
import { Icon } from './icon';

const PAUSE_MS = 200;

/** Text to look for, given out when the typing pauses. */
@Component({
  selector: 'tw-search',
  imports: [Icon, MatInputModule],
  template: `
    <mat-form-field appearance="outline" subscriptSizing="dynamic">
      <tw-icon matIconPrefix name="search" class="muted" />
      <input
        #box
        matInput
        type="search"
        autocomplete="off"
        [placeholder]="label()"
        [attr.aria-label]="label()"
        (input)="typed(box.value)"
        (keydown.enter)="$event.preventDefault()"
      />
    </mat-form-field>
  `,
  styles: ':host { display: block } tw-icon { margin: 0 4px 0 12px }',
})
export class Search {
  readonly label = input.required<string>();
  readonly value = input.required<string | undefined>();
  readonly valueChange = output<string>();
  private readonly box = viewChild.required<ElementRef<HTMLInputElement>>('box');
  private timer: number | undefined;
  private given = '';

  constructor() {
    // What we gave out comes back a moment later, and must not undo what has been typed since.
    effect(() => {
      const value = this.value() ?? '';
      if (value !== this.given) this.box().nativeElement.value = this.given = value;
    });
    inject(DestroyRef).onDestroy(() => clearTimeout(this.timer));
  }

  protected typed(text: string): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.valueChange.emit((this.given = text.trim())), PAUSE_MS);
  }
}
