import { Injectable } from '@nestjs/common';
import { HubError, type Account } from '@toolway/access';
import { checkConditions, type Preconditions } from '@toolway/rest';
import { ServersService, type LibraryPrompt, type LibraryResource } from '@toolway/servers';
import { Edits } from '../editing/edits.ts';
import { quoted } from '../editing/names.ts';
import { answerTo } from '../editing/schemas.ts';
import { ServerEditor } from './server.editor.ts';

type Item = LibraryPrompt | LibraryResource;

/** With no item, it is deleted. */
interface LibraryEdit {
  readonly list: 'prompts' | 'resources';
  readonly key: string;
  readonly item?: Item;
}

const keyOf = (item: Item): string => ('uri' in item ? item.uri : item.name);

@Injectable()
export class LibraryEditor {
  constructor(
    private readonly edits: Edits,
    private readonly servers: ServersService,
    private readonly editor: ServerEditor,
  ) {}

  async write(account: Account, ref: string, { list, key, item }: LibraryEdit, conditions: Preconditions) {
    const saved = await this.edits.write(account, async ({ change, stored }) => {
      const server = stored.servers.get(ref);
      const { connection } = server;
      checkConditions(conditions, this.edits.etagOf(server), `The server ${quoted(ref)}`);
      if (connection.type !== 'library')
        throw new HubError(
          'wrong_state',
          `The server ${quoted(ref)} is no library. Create one with the type "library".`,
        );
      const items = new Map<string, Item>(connection[list].map((one) => [keyOf(one), one]));
      const isNew = !items.has(key);
      if (item) items.set(key, item);
      else if (!items.delete(key)) throw new HubError('not_found', `The library has no ${quoted(key)}.`);
      await this.servers.save(change, [{ ...server, connection: { ...connection, [list]: [...items.values()] } }]);
      return { id: server.id, isNew };
    });
    return answerTo(saved, await this.editor.get(account, saved.id));
  }
}
