import { METHODS, type Label, type Operation, type Service } from '../operation.ts';
import { bodyOf } from './bodies.ts';
import { listOf, nodeOf, resolved, textOf, type Lookup, type Node } from './nodes.ts';
import { parametersOf } from './parameters.ts';
import { Schemas } from './schemas.ts';

const MAX_TITLE_LENGTH = 120;
const MAX_TOOL_LENGTH = 2 ** 20;
const MAX_TOTAL_LENGTH = 60 * 2 ** 20;

const ANNOTATIONS: Partial<Record<string, object>> = {
  GET: { readOnlyHint: true },
  HEAD: { readOnlyHint: true },
  OPTIONS: { readOnlyHint: true },
  PUT: { idempotentHint: true },
  DELETE: { idempotentHint: true, destructiveHint: true },
};

/** As MCPHub names it: by its id, or else by its method and the words of its path. */
function nameOf({ operationId }: Node, method: string, path: string): string {
  const words = path.split('/').filter((segment) => segment !== '' && !segment.startsWith('{'));
  const name = textOf(operationId) || [method.toLowerCase(), ...(words.length > 0 ? words : ['root'])].join('_');
  return name.replace(/[^\p{L}\p{N}_.-]+/gu, '_');
}

function addressOf(servers: unknown): string | undefined {
  const [first] = listOf(servers).map(nodeOf);
  return (
    first &&
    textOf(first.url).replace(/\{([^{}]+)}/g, (_, name: string) =>
      textOf(nodeOf(nodeOf(first.variables)[name]).default),
    )
  );
}

/** JSON if the operation can answer in that. */
function acceptOf({ responses }: Node, lookup: Lookup): string {
  const typesOf = (response: unknown): string[] => {
    try {
      return Object.keys(nodeOf(resolved(response, lookup).content));
    } catch {
      // The call can do without it.
      return [];
    }
  };
  const types = Object.entries(nodeOf(responses)).flatMap(([status, response]) =>
    status.startsWith('2') ? typesOf(response) : [],
  );
  const type =
    types.find((one) => one === 'application/json') ?? types.find((one) => /^[\w.+-]+\/[\w.+-]*json$/.test(one));
  return types.length > 0 && !type ? '*/*' : `${type ?? 'application/json'}, */*;q=0.8`;
}

/** Makes a tool of each operation. One that cannot be converted is reported, and the rest work. */
export function serviceOf(root: Node, lookup: Lookup, fixedHeaders: readonly string[]): Service {
  if (!/^3\.[01]\b/.test(textOf(root.openapi))) {
    const version = textOf(root.openapi ?? root.swagger);
    throw new Error(
      version ? `it is of version ${version}, and the hub reads OpenAPI 3.0 and 3.1` : 'it has no "openapi" version',
    );
  }
  const schemas = new Schemas(lookup);
  const baseUrl = addressOf(root.servers) ?? '/';
  const schemes = Object.values(nodeOf(nodeOf(root.components).securitySchemes)).map(nodeOf);
  const isFixed = (place: string, name: string): boolean =>
    (place === 'header' && fixedHeaders.includes(name.toLowerCase())) ||
    schemes.some((one) => one.in === place && textOf(one.name).toLowerCase() === name.toLowerCase());

  function operationOf(label: Label, given: Node, item: Node): Operation {
    const { name, path } = label;
    const method = METHODS.find((one) => one === label.method);
    if (!method) throw new Error('the hub does not send that method');
    if (!path.startsWith('/')) throw new Error('its path does not begin with "/"');
    const elsewhere = addressOf(given.servers) ?? addressOf(item.servers) ?? baseUrl;
    if (elsewhere !== baseUrl) throw new Error(`it is served at another address, ${elsewhere}`);

    const parameters = parametersOf([...listOf(item.parameters), ...listOf(given.parameters)], path, lookup, isFixed);
    const body = method === 'GET' || method === 'HEAD' ? undefined : bodyOf(given.requestBody, lookup);
    const inputs = [...parameters, ...(body ? [{ ...body, argument: 'body' }] : [])];
    const required = inputs.filter((one) => one.required).map(({ argument }) => argument);
    const properties = Object.fromEntries(inputs.map(({ argument, schema }) => [argument, schema]));
    const inputSchema = schemas.standalone({ type: 'object', properties, ...(required.length > 0 && { required }) });
    const summary = textOf(given.summary).trim();
    const words = [given.deprecated === true && 'Deprecated.', summary, textOf(given.description).trim()];
    const description = [...new Set(words.filter(Boolean))].join('\n\n') || `${method} ${path}`;
    // In a long description the summary counts for little in a search, and it is what people ask for.
    const title = summary && summary !== description && summary.length <= MAX_TITLE_LENGTH ? summary : undefined;
    const tool = JSON.stringify({ name, title, description, inputSchema, annotations: ANNOTATIONS[method] });
    if (tool.length > MAX_TOOL_LENGTH) throw new Error('its definition is over 1 MiB');
    const withoutSchema = <Input extends { schema: Node }>({ schema, ...rest }: Input) => rest;
    return {
      ...label,
      method,
      parameters: parameters.map(withoutSchema),
      body: body && withoutSchema(body),
      accept: acceptOf(given, lookup),
      tool,
    };
  }

  const operations: Operation[] = [];
  const faults: Service['faults'][number][] = [];
  const attempt = (label: Label, work: () => void): void => {
    try {
      work();
    } catch (error) {
      faults.push({ ...label, cause: (error as Error).message });
    }
  };
  const serials = new Map<string, number>();
  const freeName = (wanted: string): string => {
    const serial = (serials.get(wanted) ?? 0) + 1;
    serials.set(wanted, serial);
    return serial === 1 ? wanted : freeName(`${wanted}_${serial}`);
  };
  let length = 0;
  for (const [path, entry] of Object.entries(nodeOf(root.paths)).filter(([key]) => !key.startsWith('x-'))) {
    attempt({ name: '', method: '*', path, tags: [] }, () => {
      const item = resolved(entry, lookup);
      for (const key of Object.keys(item).filter((one) =>
        /^(get|head|post|put|patch|delete|options|trace)$/.test(one),
      )) {
        const [given, method] = [nodeOf(item[key]), key.toUpperCase()];
        const label = {
          name: freeName(nameOf(given, method, path)),
          method,
          path,
          tags: listOf(given.tags).map(textOf),
        };
        attempt(label, () => {
          if (length > MAX_TOTAL_LENGTH) throw new Error('the tools before it take 60 MiB');
          const operation = operationOf(label, given, item);
          length += operation.tool.length;
          operations.push(operation);
        });
      }
    });
  }
  const { title, version, description } = nodeOf(root.info);
  return {
    info: { title: textOf(title), version: textOf(version), description: textOf(description) },
    baseUrl,
    operations,
    faults,
  };
}
