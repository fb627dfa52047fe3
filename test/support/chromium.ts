import { chromium, type Browser } from 'playwright-core';
import which from 'which';

const PROGRAMS = ['chromium', 'chromium-browser', 'google-chrome'];
/** No name resolves but the loopback ones, so that a test cannot reach beyond this machine. */
const FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
];

export async function launch(): Promise<Browser> {
  const executablePath =
    process.env.CHROMIUM_PATH || PROGRAMS.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  if (!executablePath) throw new Error('These tests need Chromium. Put it on PATH, or name it in CHROMIUM_PATH.');
  return chromium.launch({ executablePath, args: FLAGS });
}
