import { breaksOf } from './support/release/interface.ts';
import { readRelease } from './support/release/releases.ts';
import { schemaBreaks } from './support/release/schema-breaks.ts';

const TEXT = { type: 'string' };
const object = (properties, ...required) => ({ type: 'object', properties, required });
const variant = (type, more = {}) => object({ type: { type: 'string', const: type }, ...more }, 'type');

// The verdicts are for a schema that programs send, and for one that they are given.
test.each([
  ['a new field', object({}), object({ a: TEXT }), false, false],
  ['a new required field', object({}), object({ a: TEXT }, 'a'), true, false],
  ['a field made optional', object({ a: TEXT }, 'a'), object({ a: TEXT }), false, true],
  ['a renamed field', object({ a: TEXT }), object({ b: TEXT }), true, true],
  ['another type', TEXT, { type: 'number' }, true, true],
  ['fractions', { type: 'integer' }, { type: 'number' }, false, true],
  ['null', TEXT, { ...TEXT, nullable: true }, false, true],
  ['no more null', { type: ['string', 'null'] }, TEXT, true, false],
  ['a new value', { ...TEXT, enum: ['a'] }, { ...TEXT, enum: ['a', 'b'] }, false, false],
  ['a lost value', { ...TEXT, enum: ['a', 'b'] }, { ...TEXT, enum: ['a'] }, true, true],
  ['a first enum', TEXT, { ...TEXT, enum: ['a'] }, true, false],
  ['a wider bound', { ...TEXT, maxLength: 5 }, { ...TEXT, maxLength: 9 }, false, false],
  ['a first bound', TEXT, { ...TEXT, minLength: 1 }, true, false],
  ['a pattern', TEXT, { ...TEXT, pattern: '^a' }, true, false],
  ['another default', { ...TEXT, default: 'a' }, { ...TEXT, default: 'b' }, true, false],
  ['other items', { type: 'array', items: TEXT }, { type: 'array', items: object({}) }, true, true],
  ['no more unknown fields', object({}), { ...object({}), additionalProperties: false }, true, false],
  ['a new variant', { oneOf: [variant('a')] }, { oneOf: [variant('b'), variant('a')] }, false, false],
  ['a lost variant', { anyOf: [variant('a'), variant('b')] }, variant('a'), true, true],
  [
    'a field that moved to another variant',
    { oneOf: [variant('a', { x: TEXT }), variant('b')] },
    { oneOf: [variant('a'), variant('b', { x: TEXT })] },
    true,
    true,
  ],
  [
    'the same in parts',
    object({ a: TEXT, b: TEXT }),
    { allOf: [object({ a: TEXT }), object({ b: TEXT })] },
    false,
    false,
  ],
])('%s is judged in both directions', (_, before, after, ...verdicts) => {
  expect(['inputs', 'outputs'].map((direction) => schemaBreaks(direction, before, after).length > 0)).toEqual(verdicts);
});

test('a schema that holds itself has each break named once', () => {
  const tree = (fields) => ({ tree: object({ ...fields, children: { type: 'array', items: { $ref: 'tree' } } }) });
  const definitions = { before: tree({ name: TEXT }), after: tree({}) };
  expect(schemaBreaks('outputs', definitions.before.tree, definitions.after.tree, definitions)[0]).toBe(
    '.name: it is gone',
  );
});

test.each([
  ['the REST API', 'GET /api/v1/keys"', 'GET /api/v1/keys: it is gone'],
  ['the REST API', '"key_refused"', 'problem.code: the value "key_refused" is gone'],
  ['the REST API', '"nextCursor"', '.nextCursor: it is gone'],
  ['the REST API', '"query limit"', 'GET /api/v1/servers.query limit: it is gone'],
  ['the REST API', 'login for anyone', 'POST /api/v1/auth/login for anyone: it is gone'],
  ['the errors', '401 for key_refused', 'status 401 for key_refused: it is gone'],
  ['the errors', '-31001', 'JSON-RPC code -31001 for ServerUnavailable: it is gone'],
  ['the meta-tools', '"query"', '$smart search_tools.query: it is gone'],
  ['the command', '"--daemon"', 'toolway start.--daemon: it is gone'],
  ['the command', '"toolway keys add"', 'toolway keys add: it is gone'],
  ['the config file', '"startOnDemand"', '.startOnDemand: it is gone'],
  ['the config file', '"retentionDays"', 'calls.retentionDays: it is gone'],
  ["the chart's values", '"databaseUrl"', '.databaseUrl: it is gone'],
  ['the variables', '"TOOLWAY_SECRET_KEY"', 'TOOLWAY_SECRET_KEY: it is gone'],
  ['the metrics', '"toolway_calls_total', 'toolway_calls_total counter: it is gone'],
])('in %s of the first release, renaming %s is a break', (name, text, expected) => {
  const surface = readRelease('1.0.0').surfaces[name];
  const renamed = JSON.parse(JSON.stringify(surface).replaceAll(text, text.replace(/\w/, 'x')));
  expect(breaksOf(surface, renamed)).toContainEqual(expect.stringContaining(expected));
});
