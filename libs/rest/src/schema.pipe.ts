import type { ArgumentMetadata, PipeTransform } from '@nestjs/common';
import { validated } from '@toolway/access';
import { isJsonObject } from '@toolway/protocol';
import type { z } from 'zod';
import { NO_FIELD, refuseUnknownFields } from './unknown-fields.ts';

const wasRead = (body: unknown): boolean => isJsonObject(body) && ('id' in body || 'etag' in body);

/** Parses each argument by the schema that documents it. */
export class SchemaPipe implements PipeTransform {
  constructor(
    /** Fields of a body that a client need not take out. */
    private readonly ignored: readonly string[],
    /** The same, but only in an item that is sent back. Anywhere else, the client has meant to set them. */
    private readonly shown: readonly string[],
  ) {}

  transform(value: unknown, { schema, type }: ArgumentMetadata): unknown {
    if (!schema) return value;
    const given = value === undefined ? {} : value;
    const parsed = validated(schema as z.ZodType, given);
    refuseUnknownFields(given, parsed, (field) => {
      if (type !== 'body') return 'is not a parameter here';
      if (this.ignored.includes(field)) return undefined;
      if (!this.shown.includes(field)) return NO_FIELD;
      return wasRead(given) ? undefined : 'is only shown, and cannot be set here';
    });
    return parsed;
  }
}
