import { createHmac } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { Account } from '@toolway/access';
import { ChangesService, type Change } from '@toolway/changes';
import { Secrets } from '@toolway/database';
import { stringify } from 'safe-stable-stringify';
import { ConfigurationService, type Configuration } from './configuration.ts';

/** One change by one account, with the configuration that it starts from. */
export interface Edit {
  readonly account: Account;
  readonly change: Change;
  readonly stored: Configuration;
}

/** How the API reads and writes the configuration. */
@Injectable()
export class Edits {
  constructor(
    private readonly changes: ChangesService,
    private readonly configuration: ConfigurationService,
    private readonly secrets: Secrets,
  ) {}

  get current(): Configuration {
    return this.configuration.current;
  }

  write<T>(account: Account, work: (edit: Edit) => Promise<T>): Promise<T> {
    return this.changes.write(account.actor, async (change) =>
      work({ account, change, stored: await this.storedAt(change) }),
    );
  }

  /** The configuration before and after `work`, which is then undone. */
  rehearse(account: Account, work: (edit: Edit) => Promise<unknown>): Promise<[Configuration, Configuration]> {
    return this.changes.rehearse(account.actor, async (change) => {
      const stored = await this.storedAt(change);
      await work({ account, change, stored });
      return [stored, await this.configuration.read(change.manager)];
    });
  }

  /** It covers the secrets, so it is keyed: nobody can try guesses against it. */
  etagOf(definition: object): string {
    return `"${createHmac('sha256', this.secrets.deriveKey('entity tags')).update(stringify(definition)).digest('base64url').slice(0, 22)}"`;
  }

  /** No other change can come between, so what is in memory at the same revision need not be read again. */
  private async storedAt({ revision, manager }: Change): Promise<Configuration> {
    return revision === this.changes.loadedRevision ? this.current : this.configuration.read(manager);
  }
}
