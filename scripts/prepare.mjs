// npm's `prepare`: builds the hub and the console when the checkout is packed, linked, or installed from its git URL.
import { spawnSync } from 'node:child_process';
import { relative } from 'node:path';

const { npm_command: command = '', npm_config_local_prefix: project = '', _PACOTE_NO_PREPARE_: gitUrls } = process.env;
const isGlobal = process.env.npm_config_global === 'true' || process.env.npm_config_location === 'global';

// npm readies a git dependency with an `npm install` in a temporary clone. That inherits --global, and so puts a link
// to the clone in the place where the outer install is unpacking. Going on would end in a broken command.
if (isGlobal && gitUrls) {
  const url = gitUrls.split('\n').at(-1) ?? '';
  console.error(
    'npm cannot install globally from a git URL a package that must be built. Let it pack the URL first:\n\n' +
      `  npm install --global "$(npm pack --silent '${url}')"\n`,
  );
  process.exit(1);
}

// Each script builds what it needs, so installing the checkout's own dependencies builds nothing.
const isOwnInstall = !isGlobal && !['pack', 'publish', 'link'].includes(command) && relative(project, '.') === '';

if (!isOwnInstall) {
  // These flags of the command that the user typed are not meant for the install and the build in the checkout.
  const outerFlags = /^npm_config_(global|location|dry_run|json|omit|install_links|install_strategy)$/i;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !outerFlags.test(name)));
  const build = spawnSync(process.execPath, ['scripts/ready-checkout.mjs', 'hub', 'console'], {
    env,
    stdio: 'inherit',
  });
  process.exitCode = build.status ?? 1;
}
