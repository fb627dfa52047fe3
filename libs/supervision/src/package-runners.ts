import { parse } from 'node:path';
import type { Program } from '@toolway/servers';

/** Configurations for Windows often put `cmd /c` in front. */
const PACKAGE_RUNNER =
  /^(cmd \/c )?(npx|uvx|bunx|pnpx|npm (exec|x)|(pnpm|yarn) dlx|uv (tool )?run|(pipx|docker|podman) run) /;

/** Whether a first start may have to download what it runs. */
export const fetchesPackage = ({ command, args }: Program): boolean =>
  PACKAGE_RUNNER.test([parse(command).name, ...args].join(' '));
