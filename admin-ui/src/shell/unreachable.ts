import { Component } from '@angular/core';
import { defineTexts } from '../core/texts';

const texts = defineTexts(
  { title: 'This page could not be loaded', hint: 'The hub may be down, or may just have been upgraded.' },
  { title: '无法加载此页面', hint: '网关可能已停止，或刚刚完成升级。' },
);

/** Part of the first download, and so without Material: it is shown when nothing more can be fetched. */
@Component({
  selector: 'tw-unreachable',
  template: `
    <main class="centered stack">
      <img src="logo.svg" alt="" width="40" height="40" />
      <h1>{{ t.title }}</h1>
      <p class="muted">{{ t.hint }}</p>
      <button type="button" class="link" (click)="reload()">{{ t.retry }}</button>
    </main>
  `,
})
export class Unreachable {
  protected readonly t = texts;

  protected reload(): void {
    location.reload();
  }
}
