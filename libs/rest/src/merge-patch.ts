import { validated } from '@toolway/access';
import { isJsonObject, type JsonObject } from '@toolway/protocol';
import { z } from 'zod';
import { refuseUnknownFields } from './unknown-fields.ts';

type Shape = Readonly<Record<string, z.core.$ZodType>>;

function loosened(schema: z.core.$ZodType): z.core.$ZodType {
  if (schema instanceof z.ZodObject) return patchOf(schema);
  if (schema instanceof z.ZodPipe && schema.out instanceof z.ZodRecord) return loosened(schema.out);
  if (schema instanceof z.ZodRecord) return z.record(schema.keyType, z.nullable(loosened(schema.valueType)));
  if (schema instanceof z.ZodDiscriminatedUnion) {
    const shapes = schema.options.map((option): Shape => (option as z.ZodObject).shape);
    const { discriminator } = schema.def;
    const kinds = z.union(shapes.flatMap((shape) => shape[discriminator] ?? []));
    return patchOf({
      shape: { ...Object.fromEntries(shapes.flatMap(Object.entries)), [discriminator]: kinds },
    });
  }
  const wrappers = [z.ZodDefault, z.ZodPrefault, z.ZodOptional, z.ZodNullable];
  return wrappers.some((wrapper) => schema instanceof wrapper) ? loosened((schema as z.ZodOptional).unwrap()) : schema;
}

/** The schema of a JSON merge patch (RFC 7396) to a form: no field is required or has a default, and any may be null. */
export const patchOf = ({ shape }: { shape: Shape }): z.ZodType<JsonObject> =>
  z.object(Object.fromEntries(Object.entries(shape).map(([name, field]) => [name, z.nullish(loosened(field))])));

function merged(target: unknown, patch: unknown): unknown {
  if (!isJsonObject(patch)) return patch;
  const fields = new Map(isJsonObject(target) ? Object.entries(target) : []);
  for (const [name, value] of Object.entries(patch)) {
    if (value === null) fields.delete(name);
    else fields.set(name, merged(fields.get(name), value));
  }
  return Object.fromEntries(fields);
}

export function applyPatch<Form>(schema: z.ZodType<Form>, form: Form, patch: JsonObject): Form {
  const patched = validated(schema, merged(form, patch));
  refuseUnknownFields(patch, patched);
  return patched;
}
