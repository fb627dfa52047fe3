import { signal } from '@angular/core';

export const THEMES = ['system', 'light', 'dark'] as const;
export type Theme = (typeof THEMES)[number];

const STORAGE_KEY = 'toolway.theme';
const systemDark = matchMedia('(prefers-color-scheme: dark)');
const isSystemDark = signal(systemDark.matches);
systemDark.addEventListener('change', ({ matches }) => isSystemDark.set(matches));

const current = signal(THEMES.find((one) => one === localStorage.getItem(STORAGE_KEY)) ?? 'system');

export const theme = current.asReadonly();
export const scheme = (): 'light' | 'dark' =>
  (theme() === 'system' ? isSystemDark() : theme() === 'dark') ? 'dark' : 'light';

export function setTheme(next: Theme): void {
  localStorage.setItem(STORAGE_KEY, next);
  current.set(next);
}
