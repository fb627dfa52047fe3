import axe from 'axe-core';
import type { Page } from 'playwright-core';

const MAX_NODES = 5;
/** Each rule has a fixed impact, so the lesser ones need not be run. */
const LESSER_RULES = Object.fromEntries(
  axe._audit.rules
    .filter(({ impact }) => impact === 'minor' || impact === 'moderate')
    .map(({ id }) => [id, { enabled: false }]),
);

/** Colours and sizes are true only once fonts have loaded and transitions have ended. A spinner never ends. */
const settled = (page: Page) =>
  page.evaluate(async () => {
    await document.fonts.ready;
    const ending = document
      .getAnimations()
      .filter(({ effect, playState }) => playState === 'running' && effect.getComputedTiming().endTime !== Infinity);
    // Not awaited, as one inside a closed <details> is never drawn, and so never says that it has ended.
    for (const animation of ending) animation.finish();
  });

function describeViolation({ id, impact, help, nodes }: axe.Result): string {
  const places = nodes
    .slice(0, MAX_NODES)
    .map(({ target, html, failureSummary }) =>
      `${target}\n${html.slice(0, 200)}\n${failureSummary}`.replace(/^/gm, '    '),
    );
  return `${id} (${impact}, ${nodes.length}×): ${help}\n${places.join('\n\n')}`;
}

/** Fails on axe's serious and critical findings in what the page shows now. */
export async function expectAccessible(page: Page): Promise<void> {
  await settled(page);
  // Evaluated, since the page's CSP stays in force and refuses a script element.
  if (!(await page.evaluate(() => 'axe' in globalThis))) await page.evaluate(`${axe.source};undefined`);
  const violations = await page.evaluate(
    async (rules) => (await globalThis.axe.run({ rules, resultTypes: ['violations'], preload: false })).violations,
    LESSER_RULES,
  );
  if (violations.length > 0)
    throw new Error(`${page.url()} is not accessible:\n\n${violations.map(describeViolation).join('\n\n')}`);
}

/** Fails if the document scrolls sideways. A table that scrolls within its own box is fine. */
export async function expectNoOverflow(page: Page): Promise<void> {
  await settled(page);
  const { excess, culprits } = await page.evaluate(() => {
    const { scrollWidth, clientWidth } = document.documentElement;
    const sticksOut = (element: Element) => element.getBoundingClientRect().right + scrollX > clientWidth + 0.5;
    const outermost = [...document.body.querySelectorAll('*')].filter(
      (one) => sticksOut(one) && !sticksOut(one.parentElement),
    );
    return { excess: scrollWidth - clientWidth, culprits: outermost.map(({ outerHTML }) => outerHTML.slice(0, 160)) };
  });
  if (excess > 0) {
    throw new Error([`${page.url()} is ${excess} px too wide.`, ...culprits.slice(0, MAX_NODES)].join('\n  '));
  }
}
