import fc from 'fast-check';
import { DenseIndex } from './dense/dense-index.ts';
import { embeddedText } from './dense/embedded-text.ts';
import { best } from './lexical/rank.ts';
import { intentOf } from './query.ts';
import { ToolIndex } from './tool-index.ts';

const tool = (name, definition = {}) => ({
  name,
  serverName: 'acme-maps',
  serverDescription: 'Places and roads',
  serverTags: [],
  definition,
});
const index = new ToolIndex([
  tool('forecast', { description: 'The weather in a city' }),
  tool('send', { description: 'Sends a letter' }),
]);
const rank = (query, ...cosines) => best(index.score(query, Float32Array.from(cosines)), 5);

describe('fusion', () => {
  test('words decide between tools that mean about the same, and meaning decides otherwise', () => {
    expect(rank('letter', 0.5, 0.48)).toEqual([1, 0]);
    expect(rank('letter', 0.8, 0.1)).toEqual([0, 1]);
  });

  test('a word outweighs more meaning as the whole query than as one word of a sentence', () => {
    expect(rank('letter', 0.5, 0.3)).toEqual([1, 0]);
    expect(rank('pack an umbrella, as the letter says rain tomorrow', 0.5, 0.3)).toEqual([0, 1]);
  });

  test('two words of a sentence count for more than twice one', () => {
    const lead = (words) => {
      const [having, lacking] = index.score(`${words} during the long Easter holiday`, Float32Array.of(0.3, 0.3));
      return having - lacking;
    };
    expect(lead('weather town')).toBeGreaterThan(0);
    expect(lead('weather city')).toBeGreaterThan(2 * lead('weather town'));
  });

  test('a name beats any cosine', () => {
    expect(rank('send', 1, -1)).toEqual([1, 0]);
  });

  test('nothing is found when neither words nor meaning fit, but words alone are enough', () => {
    expect(rank('polish the spoons', 0.08, 0.05)).toEqual([]);
    expect(rank('letter', -0.1, -0.1)).toEqual([1]);
  });

  test('a faint likeness fits among a few tools, and is chance among many', () => {
    const foundAmong = (count) => {
      const tools = Array.from({ length: count }, (_, n) => tool(`t${n}`));
      return best(new ToolIndex(tools).score('remember this', new Float32Array(count).fill(0.18, 0, 1)), 5);
    };
    expect(foundAmong(10)).toEqual([0]);
    expect(foundAmong(500)).toEqual([]);
  });

  test('of two tools with the same words, the one that has them in the order of the query comes first', () => {
    const tools = ['Finds the list of a user', 'Finds the users of a list'].map((description) =>
      tool('t', { description }),
    );
    const first = (query) => best(new ToolIndex(tools).score(query, Float32Array.of(0.4, 0.4)), 1);
    expect(first('show the lists of this user')).toEqual([0]);
    expect(first('show the users of this list')).toEqual([1]);
  });

  test('scores lie from 0 to 1', () => {
    const cosine = fc.float({ min: -1, max: 1, noNaN: true });
    const words = fc.subarray(['weather', 'city', 'send', 'letter', '天气', '"', 'x']);
    fc.assert(
      fc.property(words, cosine, cosine, (query, a, b) =>
        index.score(query.join(' '), Float32Array.of(a, b)).every((score) => score >= 0 && score <= 1),
      ),
      { seed: 1 },
    );
  });

  test('a Chinese word counts for less where few tools are described in Chinese', () => {
    const scoreAmong = (description) => {
      const others = Array.from({ length: 20 }, (_, n) => tool(`t${n}`, { description }));
      const cosines = new Float32Array(21).fill(0.3);
      return new ToolIndex([tool('t', { description: '天气' }), ...others]).score('天气', cosines)[0];
    };
    expect(scoreAmong('mail')).toBeLessThan(scoreAmong('邮件'));
  });
});

describe('cosines', () => {
  test('leave out what all of a model’s vectors have in common', () => {
    const [x, y] = [Float32Array.of(0.8, 0.6, 0), Float32Array.of(0.8, 0, 0.6)];
    const scores = new DenseIndex([x, y], [Float32Array.of(0.8, 0, 0)]).score(x);
    expect([...scores]).toEqual([expect.closeTo(1), expect.closeTo(0)]);
  });

  test('are 0 for a model that gives every text the same vector', () => {
    const same = Float32Array.of(1, 0);
    expect([...new DenseIndex([same], [same]).score(same)]).toEqual([0]);
  });
});

describe('the embedded text', () => {
  const inputSchema = { properties: { cityName: {} } };

  test('is the names of the server and the tool as words, and the description', () => {
    const description = 'Lists the\n addresses of every mirror';
    expect(embeddedText(tool('listHTTPServer_URLs', { description, inputSchema }))).toBe(
      'acme maps list HTTP Server URLs: Lists the addresses of every mirror',
    );
  });

  test.each([
    ['mcp-server-memory', 'memory read: Reads the whole graph from GitHub'],
    ['github', 'read: Reads the whole graph from GitHub'],
    ['MCP-Server', 'read: Reads the whole graph from GitHub'],
  ])('names the server %s only as far as that says something new', (serverName, text) => {
    expect(embeddedText({ ...tool('read', { description: 'Reads the whole graph from GitHub' }), serverName })).toBe(
      text,
    );
  });

  test('takes in parameters and the server when the description says little', () => {
    expect(embeddedText(tool('find', { description: 7, inputSchema }))).toBe(
      'acme maps find: city Name; Places and roads',
    );
  });
});

test.each([
  ['add a note titled "Flight plans"', 'add a note titled …'],
  ["what's in Ann's file 'a b'?", "what's in Ann's file …?"],
  ['summarise https://video.example/watch?v=1 for me', 'summarise https://video.example… for me'],
  ['新建一条标题为“航班”的笔记', '新建一条标题为…的笔记'],
  ['"the whole request in quotes"', '"the whole request in quotes"'],
])('the intent of %s', (query, intent) => {
  expect(intentOf(query)).toBe(intent);
});
