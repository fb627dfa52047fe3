import { chromium, type Browser } from 'playwright-core';
import which from 'which';

const PROGRAMS = ['chromium', 'chromium-browser', 'google-chrome'];
/** This list takes the place of Playwright's, so it repeats those that use the network or disturb a test. */
const FEATURES_OFF = [
  'AimEnabled',
  'AvoidUnnecessaryBeforeUnloadCheckSync',
  'DestroyProfileOnBrowserClose',
  'HttpsFirstBalancedModeAutoEnable',
  'HttpsUpgrades',
  'LensOverlay',
  'MediaRouter',
  'NetworkTimeServiceQuerying',
  'OptimizationHints',
  'PaintHolding',
  'PreconnectToSearch',
  // Each window would load the browser's own controls as web pages, which takes longer than the console does.
  'InitialWebUI',
  'SpareRendererForSitePerProcess',
  'WebUIOmniboxAimPopup',
  'WebUIOmniboxPopup',
  'WebUIReloadButton',
];
const FLAGS = [
  '--disable-gpu',
  '--disable-gpu-compositing',
  '--disable-software-rasterizer',
  `--disable-features=${FEATURES_OFF.join(',')}`,
  '--disable-quic',
  // No name resolves but the loopback ones, so that a test cannot reach beyond this machine.
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
];

export async function launch(): Promise<Browser> {
  const executablePath =
    process.env.CHROMIUM_PATH || PROGRAMS.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  if (!executablePath) throw new Error('These tests need Chromium. Put it on PATH, or name it in CHROMIUM_PATH.');
  return chromium.launch({ executablePath, args: FLAGS });
}
