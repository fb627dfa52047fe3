import { PASSWORD, startApiHub } from '../support/api.ts';
import { button, dialog, field, gone, heading, link, openConsole, option, row, sees } from '../support/browser.ts';
import { offering, stopHubs } from '../support/hub.ts';

const MAX_STOPS = 60;
let hub;
beforeAll(async () => {
  hub = await startApiHub({ config: { mcpServers: { wiki: offering('read') } } });
  await hub.ready();
});
afterAll(stopHubs);

const hasFocus = (target) => sees(target.and(target.page().locator(':focus')));

async function tabTo(target) {
  await sees(target);
  for (let stops = 0; !(await target.evaluate((one) => one === document.activeElement)); stops++) {
    expect(stops).toBeLessThan(MAX_STOPS);
    await target.page().keyboard.press('Tab');
  }
}

async function press(target) {
  await tabTo(target);
  await target.page().keyboard.press('Enter');
}

test.each([1280, 375])('at %d px, a key is made and revoked by keyboard alone', async (width) => {
  const name = `typed-${width}`;
  const page = await openConsole(hub, { width });
  await hasFocus(field(page, 'Username'));
  await page.keyboard.type('root');
  await page.keyboard.press('Tab');
  await page.keyboard.type(`${PASSWORD}\n`);
  await sees(heading(page, 'Get started'));
  if (width < 960) {
    await press(button(page, 'Open the menu'));
    await hasFocus(link(dialog(page), 'Toolway'));
  }
  await press(link(page, 'Keys'));

  await press(button(page, 'New key'));
  await hasFocus(field(dialog(page), 'Name'));
  await page.keyboard.press('Escape');
  await hasFocus(button(page, 'New key'));
  await page.keyboard.press('Enter');
  await hasFocus(field(dialog(page), 'Name'));
  await page.keyboard.type(name);

  // Escape closes the suggestions, and not the form around them.
  await tabTo(field(dialog(page), 'Servers'));
  await sees(option(page, 'wiki'));
  await page.keyboard.press('Escape');
  await gone(option(page, 'wiki'));
  await page.keyboard.type('w');
  await sees(option(page, 'wiki'));
  await page.keyboard.press('Enter');
  await press(button(dialog(page), 'Create'));
  const question = dialog(page, 'This changes who can use what');
  await hasFocus(button(question, 'Cancel'));
  await press(button(question, 'Create'));
  await hasFocus(button(page, 'Done'));
  await press(button(page, 'Done'));
  await sees(row(page, name).getByText('wiki'));

  await press(button(page, `Actions for ${name}`));
  await hasFocus(page.getByRole('menuitem', { name: 'Edit' }));
  await page.keyboard.press('End');
  await page.keyboard.press('Enter');
  await hasFocus(button(dialog(page), 'Cancel'));
  await press(button(dialog(page), 'Revoke'));
  await gone(row(page, name));
  await hasFocus(page.locator('main tw-list, main tw-list *'));
});
