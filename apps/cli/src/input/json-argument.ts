import { readFileSync } from 'node:fs';
import type { JsonObject, Payload } from '@toolway/protocol';
import { CommandError, usageError } from '../failure.ts';

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function textOf(flag: string, given: string): string {
  if (given !== '-' && !given.startsWith('@')) return given;
  try {
    return new TextDecoder().decode(readFileSync(given === '-' ? 0 : given.slice(1)));
  } catch (error) {
    throw new CommandError(`Cannot read ${flag}: ${(error as Error).message}.`);
  }
}

/** Reads a flag's JSON object: as typed, from `@file`, or with `-` from stdin. Its source text keeps every digit. */
export const jsonArgument =
  (flag: string) =>
  (given: string): Payload => {
    const text = textOf(flag, given);
    let value: unknown;
    try {
      value = JSON.parse(text);
    } catch (error) {
      const advice = 'Where a shell drops the quotes, put it in a file and give @FILE.';
      throw usageError(`${flag} is not valid JSON: ${(error as Error).message}. ${advice}`);
    }
    if (!isObject(value)) throw usageError(`${flag} must be a JSON object, such as '{"name": "value"}'.`);
    return { value, text };
  };
