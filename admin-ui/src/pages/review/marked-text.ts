import { Component, computed, input } from '@angular/core';

/** A server's text, in which the hub has written each invisible character as its code point. Those stand out. */
@Component({
  selector: 'tw-marked-text',
  template: `
    @for (piece of pieces(); track $index) {
      <span [class.point]="$odd" [textContent]="piece"></span>
    }
  `,
  styles: '.point { border-radius: 3px; background: var(--warn); color: var(--card) }',
})
export class MarkedText {
  readonly text = input.required<string>();
  protected readonly pieces = computed(() => this.text().split(/((?:⟨U\+[\dA-F]+⟩)+)/));
}
