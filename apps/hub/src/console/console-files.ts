import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { Injectable } from '@nestjs/common';

const PACKAGE_FOLDER = dirname(createRequire(import.meta.url).resolve('toolway/package.json'));

export const HOW_TO_BUILD = 'Run "npm run build:console" in the checkout.';

/** The output of the console's build. Nothing is cached, so a build that ends while the hub runs is served at once. */
@Injectable()
export class ConsoleFiles {
  folder = join(PACKAGE_FOLDER, 'admin-ui', 'dist');

  get isBuilt(): boolean {
    return existsSync(join(this.folder, 'index.html'));
  }

  /** Nothing when the console is not built. */
  async readIndex(): Promise<string | undefined> {
    try {
      return await readFile(join(this.folder, 'index.html'), 'utf8');
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
      throw error;
    }
  }
}
