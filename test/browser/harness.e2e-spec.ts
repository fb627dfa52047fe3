import { createServer } from 'node:http';
import { once } from 'node:events';
import { securityHeaders } from '../../apps/hub/src/console/security-headers.ts';
import {
  eventually,
  expectAccessible,
  expectNoOverflow,
  gone,
  openConsole,
  sees,
  takeFaults,
} from '../support/browser.ts';

// The other browser tests pass by finding nothing, so these show that there is something they would find.

const PAGE = '<!doctype html><html lang="en"><title>Plain</title><main><h1>Plain</h1></main>';
const server = createServer((request, response) => {
  if (request.method === 'POST') response.writeHead(200, { 'content-type': 'application/json' }).end('{"token":"t"}');
  else response.writeHead(200, { ...securityHeaders(), 'content-type': 'text/html' }).end(PAGE);
});
let site;

beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  site = { url: `http://127.0.0.1:${server.address().port}` };
});
afterAll(() => void server.close());

test('a sign-in is stored once, and stays away when it is removed', async () => {
  const page = await openConsole(site, { as: 'root' });
  expect(await page.evaluate(() => localStorage.getItem('toolway.sign-in'))).toBe('{"token":"t"}');
  await page.evaluate(() => localStorage.clear());
  await page.reload();
  expect(await page.evaluate(() => localStorage.length)).toBe(0);
});

test('errors, violations of the CSP and requests to another origin are faults', async () => {
  const page = await openConsole(site);
  await page.evaluate(() => {
    console.error('logged');
    void Promise.reject(new Error('rejected'));
    document.head.append(Object.assign(document.createElement('style'), { textContent: 'h1 { color: red }' }));
  });
  await expect(page.evaluate(() => (document.body.innerHTML = '<b>markup</b>'))).rejects.toThrow(/TrustedHTML/);
  await (await page.context().newPage()).goto(site.url.replace('127.0.0.1', 'localhost'));

  const faults = [];
  await eventually(() => {
    faults.push(...takeFaults());
    for (const sign of ['logged', 'rejected', 'of style-src', 'of require-trusted-types-for', 'another origin']) {
      expect(faults.join('\n')).toContain(sign);
    }
  });
  await page.context().close();
  takeFaults();
});

test('a button with no name and a box that is too wide are found', async () => {
  const page = await openConsole(site, { width: 375 });
  await expectAccessible(page);
  await expectNoOverflow(page);
  await gone(page.getByRole('button'));

  await page.evaluate(
    () => (document.body.appendChild(document.createElement('button')).style.cssText = 'width: 500px; height: 30px'),
  );
  await sees(page.getByRole('button'));
  await expect(expectAccessible(page)).rejects.toThrow(/button-name \(critical/);
  await expect(expectNoOverflow(page)).rejects.toThrow(/px too wide.\s+<button/);
});
