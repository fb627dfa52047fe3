import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ERROR_STATUS } from '@toolway/access';
import { fileJsonSchema } from '@toolway/config-files';
import { RpcCode } from '@toolway/protocol';
import { EXIT } from '../../../apps/cli/src/failure.ts';
import { createProgram } from '../../../apps/cli/src/program.ts';
import { ROOT } from '../command.ts';
import { bearer } from '../hub.ts';
import { scrape } from '../metrics.ts';
import { schemaBreaks, type Direction } from './schema-breaks.ts';

/** What programs rely on: plain `names`, and the JSON Schemas of what they send and are given. */
export interface Surface {
  names?: string[];
  inputs?: Record<string, object>;
  outputs?: Record<string, object>;
  /** By the text of a `$ref`. */
  definitions?: Record<string, object>;
}

const read = (path: string) => readFileSync(join(ROOT, path), 'utf8');
const readAll = (pattern: string, exclude = []) => globSync(pattern, { cwd: ROOT, exclude }).map(read).join('\n');

const under = (prefix: string, schemas = {}) =>
  Object.fromEntries(Object.entries(schemas).map(([name, schema]) => [prefix + name, schema]));

const objectOf = (fields: { name: string; schema: object; required?: boolean }[]) => ({
  type: 'object',
  properties: Object.fromEntries(fields.map(({ name, schema }) => [name, schema])),
  required: fields.filter(({ required }) => required).map(({ name }) => name),
});

function restApi({ paths, components }): Surface {
  // Generated clients are made of the ids of operations and the names of schemas.
  const names = Object.keys(components.schemas).map((name) => `schema ${name}`);
  const inputs = {};
  const outputs = { problem: components.schemas.Problem };
  for (const [path, operations] of Object.entries(paths)) {
    for (const [method, { operationId, parameters = [], requestBody, responses, ...more }] of Object.entries(
      operations,
    )) {
      const route = `${method.toUpperCase()} ${path}`;
      const callers = more['x-roles'] ?? ['anyone'];
      names.push(`${route} is ${operationId}`, ...callers.map((role) => `${route} for ${role}`));
      const bodies = Object.entries(requestBody?.content ?? {});
      inputs[route] = objectOf([
        ...parameters.map((one) => ({ ...one, name: `${one.in} ${one.name}` })),
        ...bodies.map(([type, { schema }]) => ({
          name: type,
          schema,
          required: requestBody.required && bodies.length === 1,
        })),
      ]);
      for (const [status, { content = {} }] of Object.entries(responses).filter(([code]) => code < '400')) {
        names.push(`${route} gives ${status}`);
        for (const [type, { schema = {} }] of Object.entries(content)) outputs[`${route} ${status} ${type}`] = schema;
      }
    }
  }
  return { names, inputs, outputs, definitions: under('#/components/schemas/', components.schemas) };
}

const errors = (): Surface => ({
  names: [
    ...Object.entries(ERROR_STATUS).map(([code, status]) => `status ${status} for ${code}`),
    ...Object.entries(RpcCode).map(([meaning, code]) => `JSON-RPC code ${code} for ${meaning}`),
  ],
});

async function metaTools(hub, key: string): Promise<Surface> {
  const surface = { inputs: {}, outputs: {} };
  for (const mode of ['$smart', '$browse']) {
    const { tools } = await (await hub.connect(`/mcp/${mode}`, bearer(key))).listTools();
    for (const { name, inputSchema, outputSchema } of tools) {
      surface.inputs[`${mode} ${name}`] = inputSchema;
      if (outputSchema) surface.outputs[`${mode} ${name}`] = outputSchema;
    }
  }
  return surface;
}

/** Each command is an object, with a field for each argument by its place and for each spelling of a flag. */
async function commandLine(): Promise<Surface> {
  const inputs = {};
  const valueOf = ({ argChoices, variadic, defaultValue }) => {
    const one = { type: 'string', enum: argChoices };
    return { ...(variadic ? { type: 'array', items: one } : one), default: defaultValue };
  };
  function visit(command, words) {
    const places = command.registeredArguments.map((argument, at) => ({
      name: `argument ${at + 1}`,
      schema: valueOf(argument),
      required: argument.required,
    }));
    const flags = command.options.flatMap((option) => {
      const forms = [!option.required && { type: 'boolean' }, (option.required || option.optional) && valueOf(option)];
      const schema = { anyOf: forms.filter(Boolean) };
      return [option.long, option.short].filter(Boolean).map((name) => ({ name, schema, required: option.mandatory }));
    });
    inputs[words] = objectOf([...places, ...flags]);
    for (const child of command.commands) {
      for (const name of [child.name(), ...child.aliases()]) visit(child, `${words} ${name}`);
    }
  }
  visit(await createProgram(), 'toolway');
  return { inputs, names: Object.entries(EXIT).map(([meaning, code]) => `exit code ${code} for ${meaning}`) };
}

const fileOf = ({ definitions, ...schema }): Surface => ({
  inputs: { file: schema },
  definitions: under('#/definitions/', definitions),
});

/** Those that the manual names and the source reads. */
function variables(): Surface {
  const documented = new Set(readAll('docs/*.md').match(/\b([A-Z]+(_[A-Z]+)+|HOST|PORT)\b/g));
  const source = readAll('{apps,libs}/**/*.ts', ['**/*.spec.ts']);
  const isRead = (name) => new RegExp(`'${name}'|\\.${name}\\b`).test(source);
  return { names: [...documented].filter(isRead).sort() };
}

async function metrics(hub): Promise<Surface> {
  const { text } = await scrape(hub.url);
  return { names: Array.from(text.matchAll(/^# TYPE (toolway_\w+) (\w+)/gm), ([, name, type]) => `${name} ${type}`) };
}

/** The surfaces of this checkout. The hub is one with `SCRAPED`, and its key reaches everything and is an admin's. */
export async function interfaceOf(hub, key: string): Promise<Record<string, Surface>> {
  const surfaces = {
    'the REST API': restApi(await (await fetch(`${hub.url}/api/v1/openapi.json`)).json()),
    'the errors': errors(),
    'the meta-tools': await metaTools(hub, key),
    'the command': await commandLine(),
    'the config file': fileOf(fileJsonSchema()),
    "the chart's values": fileOf(JSON.parse(read('deploy/helm/toolway/values.schema.json'))),
    'the variables': variables(),
    'the metrics': await metrics(hub),
  };
  // As it is stored, and without the prose, which may change.
  return JSON.parse(
    JSON.stringify(surfaces, (name, value) =>
      name === 'description' && typeof value === 'string' ? undefined : value,
    ),
  );
}

/** What would fail a program that was written against `before`. */
export function breaksOf(before: Surface, after: Surface): string[] {
  const definitions = { before: before.definitions, after: after.definitions };
  const changed = (direction: Direction) =>
    Object.entries(before[direction] ?? {}).flatMap(([name, schema]) => {
      const kept = after[direction]?.[name];
      return kept
        ? schemaBreaks(direction, schema, kept, definitions).map((fault) => name + fault)
        : `${name}: it is gone`;
    });
  const gone = (before.names ?? []).filter((name) => !after.names?.includes(name));
  return [...gone.map((name) => `${name}: it is gone`), ...changed('inputs'), ...changed('outputs')];
}
