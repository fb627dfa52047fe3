import type { Locator, Page } from 'playwright-core';
import { PASSWORD } from './api.ts';
import { gone, sees } from './browser-waits.ts';

// What a user does, by the names that a screen reader would say.

type Scope = Page | Locator;
const pageOf = (scope: Scope) => ('page' in scope ? scope.page() : scope);
const named = (role) => (scope: Scope, name: string | RegExp) => scope.getByRole(role, { name, exact: true });

export const [button, link, heading, toggle, radio, tab, option] = [
  'button',
  'link',
  'heading',
  'switch',
  'radio',
  'tab',
  'option',
].map(named);

export const field = (scope: Scope, label: string) =>
  scope.getByLabel(label, { exact: true }).and(pageOf(scope).locator('input, textarea, mat-select'));

/** The topmost one, unless it is named. */
export const dialog = (page: Page, name?: string | RegExp) => page.getByRole('dialog', { name }).last();

export const row = (scope: Scope, text: string | RegExp) => scope.getByRole('row').filter({ hasText: text });

export async function fill(scope: Scope, values: Record<string, string>): Promise<void> {
  for (const [label, value] of Object.entries(values)) await field(scope, label).fill(value);
}

/** In a select, or in a field that suggests. */
export async function choose(scope: Scope, label: string, choice: string | RegExp): Promise<void> {
  const page = pageOf(scope);
  await field(scope, label).click();
  await option(page, choice).click();
  await gone(page.getByRole('listbox'));
}

/** From the menu of an item. */
export async function command(page: Page, item: string, label: string): Promise<void> {
  await button(page, `Actions for ${item}`).click();
  await page.getByRole('menuitem', { name: label, exact: true }).click();
}

/** Presses a button of the dialog with that heading, and waits for it to close. */
export async function answer(page: Page, question: string | RegExp, label: string): Promise<void> {
  await button(dialog(page, question), label).click();
  await gone(dialog(page, question));
}

export async function signIn(page: Page, username: string, password = PASSWORD): Promise<void> {
  await sees(heading(page, 'Sign in to Toolway'));
  await fill(page, { Username: username, Password: password });
  await button(page, 'Sign in').click();
}

/** On the page of the provider from `startProvider`. */
export async function signInAtProvider(page: Page, account: string): Promise<void> {
  await sees(heading(page, 'Company sign-in'));
  await fill(page, { Account: account });
  await button(page, 'Continue').click();
}

/** By its copy button. */
export async function copied(scope: Scope, label: string): Promise<string> {
  await button(scope, `Copy: ${label}`).click();
  return pageOf(scope).evaluate(() => navigator.clipboard.readText());
}

export async function downloaded(page: Page, act: () => Promise<unknown>): Promise<string> {
  const [download] = await Promise.all([page.waitForEvent('download'), act()]);
  return Buffer.concat(await (await download.createReadStream()).toArray()).toString();
}
