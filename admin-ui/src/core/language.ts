import { signal } from '@angular/core';
import { chooseLanguage, type Language } from './choose-language';

const STORAGE_KEY = 'toolway.language';
const page = document.documentElement;

export const LANGUAGE_NAMES: Record<Language, string> = { en: 'English', zh: '中文' };

// The hub writes its settings `language` and `detectLanguage` into the page.
const current = signal(
  chooseLanguage([
    localStorage.getItem(STORAGE_KEY),
    ...(page.dataset['detectLanguage'] === 'true' ? navigator.languages : []),
    page.lang,
  ]),
);

export const language = current.asReadonly();

/** For numbers and dates: the browser's variant of the language, so that a reader in London gets the day first. */
export const locale = (): string => navigator.languages.find((tag) => tag.startsWith(language())) ?? language();

export function setLanguage(next: Language): void {
  localStorage.setItem(STORAGE_KEY, next);
  current.set(next);
}
