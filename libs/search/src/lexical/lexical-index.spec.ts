import fc from 'fast-check';
import { analyse } from './analyse.ts';
import { LexicalIndex } from './lexical-index.ts';
import { best } from './rank.ts';

const tool = (name, definition = {}, server = {}) => ({
  name,
  serverName: 'acme',
  serverDescription: '',
  serverTags: [],
  definition,
  ...server,
});
const described = (name, description) => tool(name, { description });
const rank = (tools, query) => best(new LexicalIndex(tools).match(query).scores, tools.length);
const search = (tools, query) => rank(tools, query).map((index) => tools[index].name);
const finds = (query, document) => rank([document], query).length === 1;

describe('words', () => {
  test.each([
    ['branch', 'delete_branch'],
    ['branch', 'delete-branch'],
    ['branch', 'git.branch.delete'],
    ['branch', 'deleteBranch'],
    ['http', 'startHTTPServer'],
    ['server', 'startHTTPServer'],
    ['url', 'listURLs'],
    ['url', 'listURLsByHost'],
    ['user', 'APIUsers'],
    ['base 64', 'decode_base64'],
    ['S3', 's3_upload'],
    ['github', 'Reads GitHub issues'],
    ['GitHub', 'Reads github issues'],
    ['deleting branches', 'Deletes a branch'],
    ['resume', 'Writes a résumé'],
    ['CAFÉ', 'Finds a cafe\u0301'],
    ['ＰＤＦ', 'Reads a pdf'],
    ['ПОГОДА', 'погода на завтра'],
    ['明天的天气怎么样', '查询城市天气预报'],
    ['书', '搜索图书馆'],
    ['pdf', '把PDF文件转成图片'],
    ['读取excel表格', 'Opens Excel workbooks'],
    ['ﾒｰﾙ', 'メールを送信する'],
    ['날씨', '오늘의 날씨를 알려줍니다'],
    ['𠮷', '𠮷野家'],
  ])('"%s" finds "%s"', (query, text) => {
    expect(finds(query, described('x', text))).toBe(true);
  });

  test.each([
    ['cat', 'Concatenates text'],
    ['what is the', 'What is the weather'],
    ["it's", "Reads a user's profile"],
    ['。', '查询天气。'],
    ['か', 'が'],
    ['𠮷', '𠮟'],
    ['', 'Anything'],
  ])('"%s" does not find "%s"', (query, text) => {
    expect(finds(query, described('x', text))).toBe(false);
  });

  test.each([
    ['turn the light off', 'light_off', 'light_on'],
    ['current branch', 'show_current_branch', 'show_branch'],
    ['scroll the page up', 'scroll_up', 'scroll_down'],
  ])('the small word in "%s" tells tools apart', (query, wanted, other) => {
    expect(search([tool(other), tool(wanted)], query)).toEqual([wanted, other]);
  });

  test('a Chinese word beats the same characters apart', () => {
    expect(search([described('sea', '海上航线'), described('city', '上海航线')], '上海')).toEqual(['city', 'sea']);
  });
});

describe('fields', () => {
  const input = (property) => tool('x', { inputSchema: { properties: { value: property } } });

  test.each([
    ['title', tool('x', { title: 'Invoice' })],
    ['annotated title', tool('x', { annotations: { title: 'Invoice' } })],
    ['nested parameter', input({ items: { anyOf: [{ properties: { invoiceId: true } }] } })],
    ['parameter description', input({ description: 'An invoice' })],
    ['allowed value', input({ enum: [1, 'invoice'] })],
    ['schema definition', tool('x', { inputSchema: { $defs: { A: { description: 'An invoice' } } } })],
    ['output', tool('x', { outputSchema: { properties: { invoice: {} } } })],
    ['server name', tool('x', {}, { serverName: 'invoices' })],
    ['server description', tool('x', {}, { serverDescription: 'Sends invoices' })],
    ['server tag', tool('x', {}, { serverTags: ['money', 'invoice'] })],
  ])('a tool is found by its %s', (_, document) => {
    expect(finds('invoice', document)).toBe(true);
  });

  test('the keywords of JSON Schema are not searched', () => {
    expect(finds('type string properties', input({ type: 'string' }))).toBe(false);
  });

  test('a name counts for more than a description, and that for more than a parameter', () => {
    const tools = [input({ description: 'invoice' }), described('y', 'invoice'), tool('send_invoice')];
    expect(search(tools, 'invoice')).toEqual(['send_invoice', 'y', 'x']);
  });

  test('a rare word counts for more than a common one', () => {
    const tools = [tool('list_users'), tool('list_teams'), tool('show_invoice')];
    expect(search(tools, 'list invoice')[0]).toBe('show_invoice');
  });
});

describe('a query that names a tool', () => {
  const tools = [
    tool('read_file_lines', { description: 'Read file: read a file on my disk' }, { serverName: 'my-disk' }),
    tool('read_file', {}, { serverName: 'cloud' }),
    tool('read_file', {}, { serverName: 'my-disk' }),
  ];

  test.each(['read_file', ' READ-FILE ', 'readFile', 'read file', '`read_file`'])('"%s" puts it first', (query) => {
    expect(rank(tools, query)).toEqual([1, 2, 0]);
  });

  test.each(['my-disk-read_file', 'my_disk__read_file', 'MyDisk/readFile'])('"%s" picks its server', (query) => {
    expect(rank(tools, query)[0]).toBe(2);
  });

  test('prefers the spelling that was given', () => {
    const twins = [tool('getUser'), tool('get_user')];
    expect(search(twins, 'get_user')).toEqual(['get_user', 'getUser']);
    expect(search(twins, 'acme.get_user')).toEqual(['get_user', 'getUser']);
  });

  test('finds a name that is a stop word', () => {
    expect(search([tool('help'), tool('about')], 'about')).toEqual(['about']);
  });

  test('an empty query does not name a tool whose name is all punctuation', () => {
    expect(finds('', tool('__'))).toBe(false);
  });
});

describe('scores', () => {
  test('fall as more of the query goes unanswered', () => {
    const index = new LexicalIndex([described('forecast', 'Weather in a city'), tool('send_mail')]);
    expect(index.match('city weather').scores[0]).toBeGreaterThan(index.match('city weather history chart').scores[0]);
  });

  test('do not depend on tools in another index', () => {
    const visible = [described('a1', 'Pays a salary'), described('b1', 'Pays a bill')];
    const alone = new LexicalIndex(structuredClone(visible)).match('pay salary').scores;
    new LexicalIndex([described('hidden', 'Salary of each employee'), ...visible]).match('pay salary');
    expect(new LexicalIndex(visible).match('pay salary').scores).toEqual(alone);
  });

  test('are empty when there are no tools', () => {
    expect(new LexicalIndex([]).match('anything').scores).toHaveLength(0);
  });

  test('stay within 0 and 1 whatever a server sends', () => {
    const text = fc.oneof(fc.string({ unit: 'binary' }), fc.lorem());
    const key = fc.constantFrom('properties', 'items', 'anyOf', 'enum', '$defs', 'description', 'title', '__proto__');
    const value = fc.anything({ key, values: [text, fc.integer(), fc.constant(null)] });
    const definition = fc.record({ title: value, description: value, inputSchema: value, annotations: value });
    fc.assert(
      fc.property(fc.array(fc.tuple(text, definition), { maxLength: 5 }), text, (tools, query) => {
        const scores = new LexicalIndex(tools.map(([name, definition]) => tool(name, definition))).match(query).scores;
        expect(scores.filter((score) => score >= 0 && score <= 1)).toHaveLength(tools.length);
      }),
      { seed: 1 },
    );
  });
});

describe('bounds', () => {
  const filler = Array.from({ length: 20_000 }, (_, index) => `w${index}`);

  test('a tool is analysed once', () => {
    const document = tool('x');
    expect(analyse(document)).toBe(analyse(document));
  });

  test('only the start of a long description or query is read', () => {
    const long = `invoice ${filler.join(' ')} parcel`;
    expect([finds('invoice', described('x', long)), finds('parcel', described('x', long))]).toEqual([true, false]);
    expect(search([tool('send_parcel'), tool('send_invoice')], long)).toEqual(['send_invoice']);
  });

  test('a huge schema is cut, and its first parameters are kept', () => {
    const deep = filler.reduce((items) => ({ items }), {});
    const properties = { deep, invoice: {}, ...Object.fromEntries(filler.map((name) => [name, { enum: filler }])) };
    const document = tool('x', { inputSchema: { properties } });
    expect(finds('invoice', document)).toBe(true);
    expect(analyse(document).terms.length).toBeLessThan(1000);
  });

  test('a schema may refer to itself', () => {
    const inputSchema = { properties: { parent: { $ref: '#' }, child: {} } };
    inputSchema.properties.child = inputSchema;
    expect(finds('parent', tool('x', { inputSchema }))).toBe(true);
  });
});
