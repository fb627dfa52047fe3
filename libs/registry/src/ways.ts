import type { z } from 'zod';
import { Form } from './form.ts';
import { launchOfPackage, launchOfRemote, type Launch } from './launches.ts';
import type { ShownWay } from './registry.schema.ts';
import { Unsupported } from './runners.ts';
import { firstFault, packageSchema, remoteSchema, type Published } from './server-json.ts';

/** One of an entry's packages or remotes. */
export interface Way extends ShownWay {
  /** Whether some text of the entry could be taken for a variable of the hub. */
  readonly hasDollar: boolean;
  launch(form: Form): Launch;
}

const textOf = (value: unknown): string => (typeof value === 'string' ? value : '');
const withoutProse = (key: string, value: unknown): unknown =>
  /^(description|placeholder)$/.test(key) && typeof value === 'string' ? '' : value;

function wayOf<Given>(
  [kind, identifier]: [string, string],
  given: unknown,
  schema: z.ZodType<Given>,
  launchOf: (form: Form, given: Given) => Launch,
): Omit<Way, 'id'> {
  const { data, error } = schema.safeParse(given);
  const launch = (form: Form): Launch => {
    if (error) throw new Unsupported(`It is not in the registry's format (${firstFault(error)}).`);
    return launchOf(form, data);
  };
  const way = { kind, identifier, launch, hasDollar: JSON.stringify(given, withoutProse).includes('$') };
  const form = new Form({});
  try {
    const { remote } = launch(form);
    return { ...way, transport: remote?.type ?? 'stdio', unsupported: null, fields: [...form.fields.values()] };
  } catch (error) {
    if (!(error instanceof Unsupported)) throw error;
    return { ...way, transport: null, unsupported: error.message, fields: [] };
  }
}

export function waysOf({ server: { packages, remotes } }: Published): Way[] {
  const counts = new Map<string, number>();
  return [
    ...packages.map((one) =>
      wayOf([textOf(one.registryType), textOf(one.identifier)], one, packageSchema, launchOfPackage),
    ),
    ...remotes.map((one) => wayOf(['remote', textOf(one.url)], one, remoteSchema, launchOfRemote)),
  ].map((way) => {
    const count = (counts.get(way.kind) ?? 0) + 1;
    counts.set(way.kind, count);
    return { ...way, id: count === 1 ? way.kind : `${way.kind}-${count}` };
  });
}
