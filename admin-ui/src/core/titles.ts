import { effect, Injectable, signal } from '@angular/core';

/** The tab's title, which each page's header sets. */
@Injectable({ providedIn: 'root' })
export class Titles {
  readonly page = signal('');

  constructor() {
    effect(() => (document.title = [this.page(), 'Toolway'].filter(Boolean).join(' · ')));
  }
}
