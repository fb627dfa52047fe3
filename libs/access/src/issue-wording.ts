import type { z } from 'zod';

type Issue = z.core.$ZodRawIssue;

const TYPES: Readonly<Record<string, string>> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
  record: 'an object',
};
const UNITS: Readonly<Record<string, string>> = { string: 'character', array: 'item' };
const MUST_BE = 'must be ';

const oneOf = (values: readonly unknown[]): string =>
  MUST_BE + (values.length === 1 ? JSON.stringify(values[0]) : `one of ${values.join(', ')}`);

function bounded(side: string, bound: number | bigint, origin: string): string {
  const unit = UNITS[origin];
  return unit ? `must have ${side} ${bound} ${unit}${bound === 1 ? '' : 's'}` : `${MUST_BE}${side} ${bound}`;
}

function ofUnion(issue: Issue & { code: 'invalid_union' }): string | undefined {
  if (Array.isArray(issue.options)) return oneOf(issue.options);
  const faults = issue.errors.flatMap(([first]) => first ?? []);
  const inner = faults.find(({ path }) => path.length > 0);
  if (inner) return `at ${inner.path.join('.')}, ${inner.message}`;
  if (faults.length === 0 || !faults.every(({ message }) => message.startsWith(MUST_BE))) return faults.at(-1)?.message;
  return MUST_BE + faults.map(({ message }) => message.slice(MUST_BE.length)).join(' or ');
}

/** Words a fault to follow its field's name, where the schema has no message of its own. */
export function wordIssue(issue: Issue): string | undefined {
  if (issue.input === undefined) return 'is required';
  switch (issue.code) {
    case 'invalid_type':
      return MUST_BE + (TYPES[issue.expected] ?? issue.expected);
    case 'invalid_value':
      return oneOf(issue.values);
    case 'invalid_union':
      return ofUnion(issue);
    case 'too_small':
      return bounded(issue.inclusive ? 'at least' : 'more than', issue.minimum, issue.origin);
    case 'too_big':
      return bounded(issue.inclusive ? 'at most' : 'less than', issue.maximum, issue.origin);
    default:
      return undefined;
  }
}
