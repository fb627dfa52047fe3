import { Component, effect } from '@angular/core';
import { RouterOutlet } from '@angular/router';
import { language } from '../core/language';
import { scheme } from '../core/theme';

@Component({ selector: 'tw-root', imports: [RouterOutlet], template: '<router-outlet />' })
export class Root {
  constructor() {
    const page = document.documentElement;
    effect(() => (page.lang = language() === 'zh' ? 'zh-Hans' : 'en'));
    effect(() => (page.style.colorScheme = scheme()));
  }
}
