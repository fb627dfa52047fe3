import { VERSION } from '@toolway/environment';
import { isJsonObject, type JsonObject } from '@toolway/protocol';
import { problemSchema } from '@toolway/rest';
import { z } from 'zod';

const RESULT = {
  type: 'object',
  description: "The tool's result, as MCP has it.",
  required: ['content'],
  properties: {
    content: {
      type: 'array',
      items: {
        type: 'object',
        required: ['type'],
        properties: {
          type: { type: 'string' },
          text: { type: 'string' },
          data: { type: 'string' },
          mimeType: { type: 'string' },
        },
        additionalProperties: true,
      },
    },
    structuredContent: {},
    isError: { type: 'boolean' },
  },
};

const refTo = (name: string): object => ({ $ref: `#/components/schemas/${name}` });
const holding = (schema: object, type = 'application/json'): object => ({ content: { [type]: { schema } } });

/** Gives schemas their places among the document's, where generators look for them, with their references to match. */
class Components {
  readonly schemas = new Map<string, unknown>([
    ['ToolResult', RESULT],
    ['Problem', { ...z.toJSONSchema(z.looseObject(problemSchema.shape)), $schema: undefined }],
  ]);

  add(wanted: string, given: JsonObject): object {
    const { $defs, definitions, $schema, $id, ...schema } = given;
    const name = this.reserve(wanted);
    const places = new Map([['#', name]]);
    const parts = Object.entries({ $defs, definitions }).flatMap(([keyword, members]) =>
      Object.entries(isJsonObject(members) ? members : {}).map(([key, part]) => {
        const place = this.reserve(`${name}_${key}`);
        places.set(`#/${keyword}/${key}`, place);
        return [place, part] as const;
      }),
    );
    const moved = (_key: string, value: unknown): unknown => {
      if (!isJsonObject(value) || typeof value.$ref !== 'string') return value;
      const { $ref, ...beside } = value;
      const [, head = '', rest = ''] = /^(#(?:\/(?:\$defs|definitions)\/[^/]+)?)(\/.*)?$/s.exec($ref) ?? [];
      // One that leads elsewhere would have a generator fetch what a server names, or refuse the whole document.
      return places.has(head) ? { ...beside, ...refTo(`${places.get(head)}${rest}`) } : beside;
    };
    for (const [place, part] of [[name, schema] as const, ...parts])
      this.schemas.set(place, JSON.parse(JSON.stringify(part, moved)));
    return refTo(name);
  }

  private reserve(wanted: string): string {
    const legal = wanted.replace(/[^\w.-]/g, '_');
    const name = this.schemas.has(legal) ? this.reserve(`${legal}_${this.schemas.size}`) : legal;
    this.schemas.set(name, {});
    return name;
  }
}

export interface DocumentFacts {
  readonly title: string;
  readonly description: string | undefined;
  readonly url: string;
  /** The header that carries a key. */
  readonly keyHeader: string;
}

/** Builds an OpenAPI document with one POST for each tool. */
export class ToolsDocument {
  private readonly components = new Components();
  private readonly paths: [string, object][] = [];

  add({ name, title, description, inputSchema, outputSchema }: JsonObject): void {
    const id = String(name);
    const output = isJsonObject(outputSchema) && {
      properties: { structuredContent: this.components.add(`${id}_output`, outputSchema) },
      type: 'object',
    };
    const post = {
      operationId: id,
      summary: typeof title === 'string' ? title : id,
      description,
      requestBody: {
        required: true,
        ...holding(this.components.add(`${id}_input`, isJsonObject(inputSchema) ? inputSchema : {})),
      },
      responses: {
        200: {
          description: 'The result.',
          ...holding(output ? { allOf: [refTo('ToolResult'), output] } : refTo('ToolResult')),
        },
        422: { $ref: '#/components/responses/ToolError' },
        default: { $ref: '#/components/responses/Problem' },
      },
    };
    this.paths.push([`/tools/${encodeURIComponent(id)}`, { post }]);
  }

  finish({ title, description, url, keyHeader }: DocumentFacts): object {
    const key = /^authorization$/i.test(keyHeader)
      ? { type: 'http', scheme: 'bearer' }
      : { type: 'apiKey', in: 'header', name: keyHeader };
    return {
      openapi: '3.1.0',
      info: { title, description, version: VERSION },
      servers: [{ url }],
      security: [{ key: [] }],
      paths: Object.fromEntries(this.paths),
      components: {
        securitySchemes: { key },
        responses: {
          ToolError: { description: 'The tool has reported an error.', ...holding(refTo('ToolResult')) },
          Problem: {
            description: 'The call has had no result.',
            ...holding(refTo('Problem'), 'application/problem+json'),
          },
        },
        schemas: Object.fromEntries(this.components.schemas),
      },
    };
  }
}
