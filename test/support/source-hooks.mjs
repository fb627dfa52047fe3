// With `node --import`, lets a child process run the source as Jest does: decorators and @toolway/* included.
import { readFileSync } from 'node:fs';
import { registerHooks } from 'node:module';
import { transformSync } from '@swc/core';
import jestConfig from '../../jest.config.js';

const [[, swcOptions]] = Object.values(jestConfig.projects[0].transform);

registerHooks({
  resolve(specifier, context, next) {
    const lib = /^@toolway\/(.+)$/.exec(specifier)?.[1];
    return next(lib ? new URL(`../../libs/${lib}/src/index.ts`, import.meta.url).href : specifier, context);
  },
  load(url, context, next) {
    if (!url.endsWith('.ts')) return next(url, context);
    const { code } = transformSync(readFileSync(new URL(url), 'utf8'), swcOptions);
    return { format: 'module', source: code, shortCircuit: true };
  },
});
