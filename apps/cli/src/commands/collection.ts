import type { Payload } from '@toolway/protocol';
import type { Command } from 'commander';
import { defineOnHub, onHub, type OutputOptions } from '../define.ts';
import { usageError } from '../failure.ts';
import { pathOf, type HubClient, type Query } from '../hub/hub-client.ts';
import { fieldFlagsGiven } from '../input/field-flags.ts';
import { isObject, jsonArgument } from '../input/json-argument.ts';
import { printTable, type Columns } from '../output/table.ts';
import { printJson, tell } from '../output/terminal.ts';

const SAY_WHAT = 'Say what to change. Add --help for the flags.';

export interface ChangeOptions extends OutputOptions {
  patch?: Payload;
}

/** A kind of item that the REST API keeps, with the subcommands that all kinds have. */
export class Collection<Item> {
  /** Of its routes, and its command. */
  readonly path: string;

  constructor(
    private readonly noun: string,
    private readonly columns: Columns<Item>,
    /** The noun as one word, for a command line. */
    private readonly word = noun,
  ) {
    this.path = `${word}s`;
  }

  async printAll(hub: HubClient, { json }: OutputOptions, query?: Query): Promise<void> {
    const items = await hub.list<Item>(this.path, query);
    if (json) printJson(items);
    else if (items.length > 0) printTable(items, this.columns);
    else tell(query?.q ? `No ${this.noun} matches.` : `There are no ${this.noun}s.`);
  }

  /** The item is the result for a script, and a person is told what was done. */
  done({ json }: OutputOptions, item: Item, name: string, what: string): void {
    if (json) printJson(item);
    else tell(`The ${this.noun} "${name}" ${what}.`);
  }

  /** With `etag`, a change that was worked out from an earlier reading cannot undo another's. */
  patch(hub: HubClient, name: string, fields: object, given?: Payload, more: { etag?: string; query?: Query } = {}) {
    const body = merged(fields, given?.value ?? {});
    if (JSON.stringify(body) === '{}') throw usageError(SAY_WHAT);
    const headers = more.etag ? { 'if-match': more.etag } : undefined;
    return hub.call<Item>('PATCH', pathOf(this.path, name), { body, headers, query: more.query });
  }

  defineList(family: Command): void {
    defineOnHub(family, 'list [text]', `list the ${this.noun}s, or those that have a text`)
      .alias('ls')
      .action(onHub((hub, options: OutputOptions, q?: string) => this.printAll(hub, options, { q })));
  }

  defineShow(family: Command, printItem: (item: Item, hub: HubClient) => void | Promise<void>): void {
    defineOnHub(family, `show <${this.word}>`, `show a ${this.noun}`).action(
      onHub(async (hub, { json }: OutputOptions, name: string) => {
        const item = await hub.get<Item>(pathOf(this.path, name));
        if (json) printJson(item);
        else await printItem(item, hub);
      }),
    );
  }

  /** The caller adds the flags of its own kind, and the action. */
  defineSet(family: Command, examples: string[]): Command {
    return defineOnHub(family, `set <${this.word}>`, `change a ${this.noun}`, examples)
      .option('--name <name>', 'rename it')
      .option('--patch <json>', 'any other field, as a JSON merge patch, @FILE or - for stdin', jsonArgument('--patch'))
      .hook('preAction', refuseNoChange);
  }

  defineSwitches(family: Command): void {
    for (const verb of ['enable', 'disable']) {
      defineOnHub(family, `${verb} <${this.word}>`, `${verb} a ${this.noun}`).action(
        onHub(async (hub, options: OutputOptions, name: string) => {
          this.done(options, await this.patch(hub, name, { enabled: verb === 'enable' }), name, `is ${verb}d`);
        }),
      );
    }
  }

  defineRemove(family: Command, { mayBeInUse = false } = {}): Command {
    const command = defineOnHub(family, `remove <${this.word}>`, `remove a ${this.noun} for good`).alias('rm');
    if (mayBeInUse) command.option('--force', 'take it out of all that uses it, instead of refusing');
    return command.action(
      onHub(async (hub, { force, json }: OutputOptions & { force?: true }, name: string) => {
        await hub.call('DELETE', pathOf(this.path, name), { query: { force } });
        if (json) printJson({ removed: name });
        else tell(`The ${this.noun} "${name}" was removed.`);
      }),
    );
  }
}

/** Before any request, since one who takes --url for a server's address would send their token there. */
function refuseNoChange(command: Command): void {
  if (fieldFlagsGiven(command).length > 0) return;
  throw usageError(command.getOptionValueSource('url') === 'cli' ? `--url names the hub. ${SAY_WHAT}` : SAY_WHAT);
}

/** Flags that were not given are left out, and so are the objects that would hold only those. */
function merged(fields: object, patch: Record<string, unknown>): Record<string, unknown> {
  const stated = Object.entries(fields).flatMap(([key, value]: [string, unknown]): [string, unknown][] => {
    if (!isObject(value)) return value === undefined ? [] : [[key, value]];
    const inner = merged(value, isObject(patch[key]) ? patch[key] : {});
    return Object.keys(inner).length > 0 ? [[key, inner]] : [];
  });
  return { ...patch, ...Object.fromEntries(stated) };
}
