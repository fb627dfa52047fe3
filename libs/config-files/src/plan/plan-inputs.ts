import type { Key, Team, User } from '@toolway/auth';
import type { Group } from '@toolway/groups';
import type { Server } from '@toolway/servers';
import type { Settings } from '@toolway/settings';
import type { AppliedContent } from '../applied-content.ts';
import type { Declarations } from '../declarations.ts';
import type { Findings } from '../findings.ts';

export interface Stored {
  servers: Server[];
  groups: Group[];
  users: User[];
  teams: Team[];
  keys: Key[];
  settings: Settings;
}

export interface Inputs {
  declared: Declarations;
  previous: AppliedContent;
  stored: Stored;
  findings: Findings;
  /** An entry takes the place of a stored one, whose other fields would otherwise stay. */
  replaces?: boolean;
}
