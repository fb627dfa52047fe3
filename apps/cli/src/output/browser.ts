import { tell } from './terminal.ts';

function hasScreen(): boolean {
  const { DISPLAY, WAYLAND_DISPLAY, WSL_DISTRO_NAME, BROWSER } = process.env;
  return process.platform !== 'linux' || Boolean(DISPLAY || WAYLAND_DISPLAY || WSL_DISTRO_NAME || BROWSER);
}

/** For an address that has just been printed. */
export async function openInBrowser(page: string): Promise<void> {
  const giveUp = (): void => tell('No browser can be opened here. Open that address in one.');
  if (!hasScreen()) giveUp();
  else await (await import('open')).default(page).then((browser) => browser.on('error', giveUp), giveUp);
}
