import { Param } from '@nestjs/common';
import { z } from 'zod';

/** PostgreSQL's text holds no NUL. */
export const queryText = z
  .string()
  .max(1000)
  .refine((text) => !text.includes('\0'), 'must not contain a NUL character');

export const flag = z.preprocess(
  (text) => (text === 'true' ? true : text === 'false' ? false : text),
  z.boolean('must be true or false'),
);

export const wholeNumber = (min: number, max: number) =>
  z.coerce.number(`must be a whole number from ${min} to ${max}`).int().min(min).max(max);

/** The part of a path that names an item. */
export const Ref = (name = 'ref', description = 'Its id or its name.'): ParameterDecorator =>
  Param(name, { schema: queryText.min(1).describe(description) });
