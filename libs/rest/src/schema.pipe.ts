import type { ArgumentMetadata, PipeTransform } from '@nestjs/common';
import { validated } from '@toolway/access';
import type { z } from 'zod';
import { refuseUnknownFields } from './unknown-fields.ts';

/** Parses each argument by the schema that documents it. */
export class SchemaPipe implements PipeTransform {
  /** `readOnly` are the fields of a body that has been read back, and that a client need not take out. */
  constructor(private readonly readOnly: readonly string[]) {}

  transform(value: unknown, { schema, type }: ArgumentMetadata): unknown {
    if (!schema) return value;
    const given = value === undefined ? {} : value;
    const parsed = validated(schema as z.ZodType, given);
    refuseUnknownFields(given, parsed, type === 'body' ? this.readOnly : []);
    return parsed;
  }
}
