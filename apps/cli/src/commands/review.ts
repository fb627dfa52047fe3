import type { ShownVersion, VersionDetail } from '@toolway/admin-api';
import { Option, type Command } from 'commander';
import { define, defineOnHub, onHub, type Family, type OutputOptions } from '../define.ts';
import { CommandError, EXIT, usageError } from '../failure.ts';
import { pathOf, type HubClient } from '../hub/hub-client.ts';
import { confirm, type ConfirmOptions } from '../input/confirm.ts';
import { repeated } from '../input/values.ts';
import { printTable } from '../output/table.ts';
import { printJson, printRendered, tell } from '../output/terminal.ts';
import { counted } from '../output/words.ts';
import { HISTORY_COLUMNS, renderVersion, WAITING_COLUMNS } from './version-views.ts';

interface Options extends OutputOptions, ConfirmOptions {
  kind?: string;
  id?: string[];
}

const KINDS: Record<string, ShownVersion['kind']> = { tool: 'tools', prompt: 'prompts', introduction: 'introduction' };
const HINTS_ARE_NO_GUARANTEE =
  'Hints point at what deserves a second look. A definition with none may still be harmful.';

/** A name is shown with its invisible characters as code points, and may be typed so. */
const ownName = (shown: string | undefined): string | undefined =>
  shown?.replace(/⟨U\+((?:10|[\dA-F])?[\dA-F]{4})⟩/g, (_, hex: string) => String.fromCodePoint(parseInt(hex, 16)));

const versionsOf = (hub: HubClient, { kind }: Options, server?: string, name?: string, waiting?: true) =>
  hub.list<ShownVersion>('versions', { server, kind: kind && KINDS[kind], name: ownName(name), waiting });

async function list(hub: HubClient, options: Options, server?: string): Promise<void> {
  const versions = await versionsOf(hub, options, server, undefined, true);
  if (options.json) printJson(versions);
  else if (versions.length === 0) tell('Nothing waits for review.');
  else printTable(versions, WAITING_COLUMNS);
}

const nothingCalled = (server: string, name: string): CommandError =>
  new CommandError(`"${server}" has no tool or prompt "${name}". Give the server's own name for it.`, EXIT.notFound);

async function history(hub: HubClient, options: Options, server: string, name?: string): Promise<void> {
  const versions = await versionsOf(hub, options, server, name);
  if (versions.length === 0 && name !== undefined) throw nothingCalled(server, name);
  if (options.json) printJson(versions);
  else if (versions.length === 0) tell(`No definitions of "${server}" are known.`);
  else printTable(versions, HISTORY_COLUMNS);
}

/** Of what is named, the wording that its server offers now. With no name, all that wait. */
async function idsMeant(
  hub: HubClient,
  options: Options,
  server: string | undefined,
  names: string[],
): Promise<string[]> {
  if ((server === undefined) === (options.id === undefined))
    throw usageError('Give either a server, or versions with --id.');
  if (server === undefined) return options.id ?? [];
  const current = async (name?: string) =>
    (await versionsOf(hub, options, server, name)).filter((one) => one.isCurrent);
  if (names.length === 0) {
    const found =
      options.kind === 'introduction' ? await current() : await versionsOf(hub, options, server, undefined, true);
    return found.map(({ id }) => id);
  }
  const ids: string[] = [];
  for (const name of names) {
    const found = await current(name);
    if (found.length === 0) throw nothingCalled(server, name);
    if (new Set(found.map(({ kind }) => kind)).size > 1)
      throw usageError(`"${name}" is a tool and a prompt. Say which with --kind.`);
    ids.push(...found.map(({ id }) => id));
  }
  return ids;
}

async function detailsOf(hub: HubClient, ids: readonly string[]): Promise<VersionDetail[]> {
  const details: VersionDetail[] = [];
  for (const id of ids) details.push(await hub.get<VersionDetail>(pathOf('versions', id)));
  return details;
}

async function show(hub: HubClient, options: Options, server: string | undefined, names: string[]): Promise<void> {
  const details = await detailsOf(hub, await idsMeant(hub, options, server, names));
  if (options.json) printJson(details);
  else if (details.length === 0) tell(`Nothing of "${server}" waits for review.`);
  else {
    printRendered(details.map((one) => renderVersion(one)).join('\n\n'));
    tell(HINTS_ARE_NO_GUARANTEE);
  }
}

/** It decides on the ids that it has shown, and so never on what the server says while the person reads. */
const decide =
  (verb: 'approve' | 'reject', done: string) =>
  async (hub: HubClient, options: Options, server: string | undefined, names: string[]): Promise<void> => {
    const ids = [...new Set(await idsMeant(hub, options, server, names))];
    const count = counted(ids.length, 'version');
    if (ids.length > 0 && !options.id) {
      for (const one of await detailsOf(hub, ids)) tell(`${renderVersion(one, { isResult: false })}\n`);
      await confirm(options, `${verb === 'approve' ? 'Approve' : 'Reject'} ${count}?`);
    }
    if (ids.length > 0) await hub.call('POST', `versions/${verb}`, { body: { ids } });
    if (options.json) printJson({ [done]: ids });
    else tell(ids.length > 0 ? `${count} ${done}.` : `Nothing of "${server}" waits for review.`);
  };

const addKindOption = (command: Command): Command =>
  command.addOption(
    new Option('--kind <kind>', "only these; the introduction is the server's instructions").choices(
      Object.keys(KINDS),
    ),
  );

export const review: Family = (program) => {
  const family = define(program, 'review', "read and decide on changes to servers' tools, prompts and instructions", [
    'servers set github --review hold',
    'review list',
    'review approve github',
    'review history github create_issue',
  ]);
  const defineChoosing = (verb: string, description: string): Command =>
    addKindOption(
      defineOnHub(family, `${verb} [server] [names...]`, description, [
        `review ${verb} github`,
        `review ${verb} github create_issue`,
      ]),
    ).option('--id <version>', 'exactly this version, in place of a server (repeatable)', repeated);

  addKindOption(defineOnHub(family, 'list [server]', 'list what waits for review').alias('ls')).action(onHub(list));
  defineChoosing('show', 'show what waits, or what is named, with its changes and hints').action(onHub(show));
  defineChoosing('approve', 'let what waits, or what is named, reach clients')
    .option('-y, --yes', 'do not ask')
    .action(onHub(decide('approve', 'approved')));
  defineChoosing('reject', 'keep what waits, or what is named, from clients, whatever the policy')
    .option('-y, --yes', 'do not ask')
    .action(onHub(decide('reject', 'rejected')));
  addKindOption(defineOnHub(family, 'history <server> [name]', 'list every known wording, the newest first')).action(
    onHub(history),
  );
};
