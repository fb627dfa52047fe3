import { Component } from '@angular/core';
import { MatIconButton } from '@angular/material/button';
import { MatMenuModule } from '@angular/material/menu';
import { LANGUAGES } from '../core/choose-language';
import { language, LANGUAGE_NAMES, setLanguage } from '../core/language';
import { defineTexts } from '../core/texts';
import { setTheme, theme, THEMES } from '../core/theme';
import { Icon } from './icon';

const texts = defineTexts(
  { language: 'Language', theme: 'Theme', system: 'As the system', light: 'Light', dark: 'Dark' },
  { language: '语言', theme: '主题', system: '跟随系统', light: '浅色', dark: '深色' },
);

/** Language and theme, which are kept in this browser. */
@Component({
  selector: 'tw-preferences',
  imports: [Icon, MatIconButton, MatMenuModule],
  template: `
    <button
      matIconButton
      type="button"
      [title]="t.language"
      [attr.aria-label]="t.language"
      [matMenuTriggerFor]="languageMenu"
    >
      <tw-icon name="language" />
    </button>
    <mat-menu #languageMenu>
      @for (one of languages; track one) {
        <button
          mat-menu-item
          type="button"
          role="menuitemradio"
          [lang]="one"
          [attr.aria-checked]="one === language()"
          (click)="setLanguage(one)"
        >
          <tw-icon name="check" />{{ names[one] }}
        </button>
      }
    </mat-menu>
    <button matIconButton type="button" [title]="t.theme" [attr.aria-label]="t.theme" [matMenuTriggerFor]="themeMenu">
      <tw-icon name="theme" />
    </button>
    <mat-menu #themeMenu>
      @for (one of themes; track one) {
        <button
          mat-menu-item
          type="button"
          role="menuitemradio"
          [attr.aria-checked]="one === theme()"
          (click)="setTheme(one)"
        >
          <tw-icon name="check" />{{ t[one] }}
        </button>
      }
    </mat-menu>
  `,
  styles: `
    :host {
      display: flex;
    }
    [aria-checked='false'] tw-icon {
      visibility: hidden;
    }
  `,
})
export class Preferences {
  protected readonly t = texts;
  protected readonly languages = LANGUAGES;
  protected readonly names = LANGUAGE_NAMES;
  protected readonly language = language;
  protected readonly setLanguage = setLanguage;
  protected readonly themes = THEMES;
  protected readonly theme = theme;
  protected readonly setTheme = setTheme;
}
