import { invalid, validated } from '@toolway/access';
import { isLoopback } from '@toolway/auth';
import { serverFieldsSchema, type Tags } from '@toolway/servers';
import { commandLineOf } from './command-line.ts';
import { Form } from './form.ts';
import type { Launch } from './launches.ts';
import type { RegistryProposal, Values } from './registry.schema.ts';
import { Unsupported } from './runners.ts';
import type { Way } from './ways.ts';

interface Labels {
  readonly name: string;
  readonly description: string;
  readonly tags: Tags;
}

/** A connection to the unspecified address stays on the machine too. */
const isThisMachine = (host: string): boolean => isLoopback(host) || host === '0.0.0.0' || host === '[::]';

function warningsOf(launch: Launch, masked: Launch): string[] {
  const url = URL.parse(launch.remote?.url ?? '');
  const isHere = isThisMachine(url?.hostname ?? '');
  return [
    ...(launch.program?.args.join() === masked.program?.args.join()
      ? []
      : ['A secret goes on the command line, where other users of the machine can read it.']),
    ...(url && !launch.program && isHere ? ["The address is on the hub's own machine."] : []),
    ...(url && launch.program && !isHere ? ['The address is not on the machine where the package runs.'] : []),
    ...(url?.protocol === 'http:' && !isHere ? ['The address is not encrypted.'] : []),
  ];
}

/** An optional input shows what it adds only once it has a value. */
function launchWith(way: Way, form: Form): Launch {
  try {
    return way.launch(form);
  } catch (error) {
    throw error instanceof Unsupported ? invalid([...form.faults, { field: 'values', detail: error.message }]) : error;
  }
}

/** The definition that a way and the values for its fields come to. */
export function proposalOf(way: Way, values: Values, labels: Labels): RegistryProposal {
  const form = new Form(values);
  const launch = launchWith(way, form);
  if (form.faults.length > 0) throw invalid(form.faults);
  const { program, remote } = launch;
  const open = remote && /(?<!\$)\{([^{}]+)\}/.exec(remote.url)?.[1];
  if (open) throw invalid([{ field: 'values', detail: `the address needs a value for "${open}"` }]);

  // An entry must not read the hub's variables, as with a header of "${AWS_SECRET_ACCESS_KEY}".
  const literal = way.hasDollar;
  const connection = remote ? { ...remote, managedProcess: program, literal } : { type: 'stdio', ...program, literal };
  const masked = way.launch(new Form(values, true));
  return {
    definition: validated(serverFieldsSchema, { ...labels, connection }),
    command: masked.program ? commandLineOf(masked.program) : null,
    url: masked.remote?.url ?? null,
    warnings: [
      ...launch.warnings,
      ...warningsOf(launch, masked),
      ...(literal ? ['The entry holds a "$", so no variable of the hub is filled in, in your values either.'] : []),
    ],
  };
}
