import { format } from 'node:util';
import type { Logger } from '@toolway/environment';

let loading: Promise<typeof import('oidc-provider')> | undefined;

async function load(logger: Logger) {
  const { warn } = console;
  console.warn = (...words: unknown[]) =>
    logger.warn({ node: process.version, said: format(...words) }, "The authorization server's library has a warning");
  try {
    return await import('oidc-provider');
  } finally {
    console.warn = warn;
  }
}

/**
 * oidc-provider, loaded at the first use. On Node 20 and on releases that are not LTS it warns on the console, which
 * would put a line that is not JSON in the log.
 */
export const loadEngine = (logger: Logger) => (loading ??= load(logger));
