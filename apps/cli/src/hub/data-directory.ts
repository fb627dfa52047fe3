import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Variables } from '@toolway/environment';

/** As `Environment` finds it, which takes longer to load than a whole command may. A test keeps the two alike. */
export function dataDirOf(flag: string | undefined, variables: Variables = process.env): string {
  const home = variables[process.platform === 'win32' ? 'USERPROFILE' : 'HOME'] || homedir();
  const named = flag || variables.TOOLWAY_DATA_DIR;
  return named ? resolve(named.replace(/^~(?=$|[/\\])/, () => home)) : join(home, '.toolway');
}
