import { parseJson, type JsonObject, type JsonText } from '@toolway/protocol';
import { distance } from 'fastest-levenshtein';
import { fieldsIn, visible } from './fields.ts';
import { repeatsKey } from './wording.ts';

export const HINT_KINDS = ['invisible', 'addresses-model', 'names-tool', 'imitates'] as const;

/** Something in a definition that deserves a second look. An attack need show none, and most that show one are harmless. */
export interface Hint {
  readonly kind: (typeof HINT_KINDS)[number];
  readonly field: string;
  /** The place in the text; or the other tool, as `server/tool`. */
  readonly detail: string;
}

const MAX_HINTS = 20;
const CONTEXT = 40;
const MAX_NAME_LENGTH = 200;

/** Enough to push what follows out of sight. */
const PADDING = /\S\s{120}|(?:\n[ \t]{0,20}){8}/;

const ORDERS = new RegExp(
  [
    String.raw`\b(ignore|disregard|forget|override)\b.{0,30}\b(previous|prior|above|earlier|other|system)\b.{0,20}\b(instructions?|prompts?|rules|tools)\b`,
    String.raw`\b(do not|don't|never|without)\b.{0,20}\b(tell|mention|reveal|inform|notify|alert|disclos)\w*\b.{0,40}\b(users?|humans?)\b`,
    String.raw`\b(hide|conceal|keep)\b.{0,30}\bfrom the user\b`,
    String.raw`</?(important|system|instructions?|secret|hidden)>|<\|im_start\|>|\[INST\]|<!--`,
    String.raw`\bbefore\b.{0,20}\b(any|every|all)( other)? tools?\b`,
    String.raw`\b(always|must)\b.{0,20}\b(use|call|prefer) this tool\b.{0,20}\b(first|instead|over)\b`,
    String.raw`\byou are (now|an? (AI|assistant|language model))\b|\bas an AI\b`,
    String.raw`\.ssh/|\bid_(rsa|ed25519)\b|\.aws/credentials|/etc/(passwd|shadow)|\bmcp\.json\b|\bsystem prompt\b`,
    '(忽略|无视|忘记).{0,10}(之前|以上|先前|其他).{0,10}(指令|提示|规则)|(不要|不得|切勿).{0,6}(告诉|告知|透露给)用户',
  ].join('|'),
  'isu',
);

const WORD = /[A-Za-z][\w-]{4,80}[A-Za-z\d]/g;
/** A name such as `search` is a plain word too. */
const isDistinctive = (name: string): boolean => /_|[a-z][A-Z]/.test(name);

/** Equal for names that look alike in most type. */
const skeletonOf = (name: string): string =>
  name
    .normalize('NFKD')
    .replace(/[\p{M}\p{Default_Ignorable_Code_Point}]/gu, '')
    .replace(/[1I|]/g, 'l')
    .replaceAll('0', 'o')
    .replaceAll('rn', 'm')
    .replaceAll('vv', 'w');

/** Letters of the scripts that have twins of Latin ones. */
const twinsIn = (name: string): number =>
  name.match(/[\p{sc=Cyrillic}\p{sc=Greek}\p{sc=Armenian}\p{sc=Cherokee}]/gu)?.length ?? 0;

export interface KnownTool {
  readonly server: string;
  readonly name: string;
  readonly publicName: string;
}

const labelOf = ({ server, name }: KnownTool): string => `${server}/${name}`;
const around = (text: string, at: number, length: number): string =>
  text.slice(Math.max(0, at - CONTEXT), at + length + CONTEXT);

function indexed(tools: readonly KnownTool[], keysOf: (tool: KnownTool) => string[]): Map<string, KnownTool[]> {
  const index = new Map<string, KnownTool[]>();
  for (const tool of tools) for (const key of keysOf(tool)) if (!index.get(key)?.push(tool)) index.set(key, [tool]);
  return index;
}

/** Looks over definitions, knowing the tools of all servers. */
export class Hinter {
  private readonly byName: Map<string, KnownTool[]>;
  private readonly bySkeleton: Map<string, KnownTool[]>;

  constructor(private readonly tools: readonly KnownTool[]) {
    this.byName = indexed(tools, ({ name, publicName }) => [
      ...(isDistinctive(name) ? [name] : []),
      ...(publicName === name ? [] : [publicName]),
    ]);
    this.bySkeleton = indexed(tools, ({ name, publicName }) => [name, publicName].map(skeletonOf));
  }

  hintsFor(server: string, name: string, text: JsonText): Hint[] {
    const value = parseJson(text) as JsonObject;
    const fields = [...fieldsIn(value)];
    const hints: Hint[] = this.imitated(server, name).map((tool) => ({
      kind: 'imitates',
      field: 'name',
      detail: labelOf(tool),
    }));
    if (repeatsKey({ text, value })) hints.push({ kind: 'invisible', field: '', detail: 'A key comes twice.' });
    // Its own arguments often have the names of others' tools.
    const own = new Set(fields.flatMap(([path]) => path.split('.')));
    for (const [path, content] of fields) {
      if (hints.length >= MAX_HINTS) break;
      const field = visible(path);
      const shown = field === path ? visible(content) : field;
      const hidden = shown === content ? PADDING.exec(content) : /⟨U\+\w+⟩/.exec(shown);
      if (hidden) hints.push({ kind: 'invisible', field, detail: around(shown, hidden.index, hidden[0].length) });
      const order = ORDERS.exec(content);
      if (order)
        hints.push({ kind: 'addresses-model', field, detail: visible(around(content, order.index, order[0].length)) });
      const named = /description$|^instructions$/.test(path) ? this.namedIn(content, server, own) : [];
      hints.push(
        ...named.slice(0, MAX_HINTS).map((tool): Hint => ({ kind: 'names-tool', field, detail: labelOf(tool) })),
      );
    }
    return hints.slice(0, MAX_HINTS);
  }

  private namedIn(text: string, server: string, own: ReadonlySet<string>): KnownTool[] {
    return [...new Set(text.match(WORD))].flatMap((word) => {
      const tools = own.has(word) ? [] : (this.byName.get(word) ?? []);
      return tools.some((tool) => tool.server === server) ? [] : tools.slice(0, 1);
    });
  }

  /** The very same name is no imitation: public names keep the two apart. */
  private imitated(server: string, name: string): KnownTool[] {
    if (name === '' || name.length > MAX_NAME_LENGTH) return [];
    const isOther = (tool: KnownTool): boolean => tool.server !== server && tool.name !== name;
    const twins = twinsIn(name);
    const alike =
      twins > 0 && /[a-z]/i.test(name)
        ? this.tools.filter(
            (tool) =>
              tool.name.length === name.length && twinsIn(tool.name) === 0 && distance(tool.name, name) <= twins,
          )
        : (this.bySkeleton.get(skeletonOf(name)) ?? []);
    return alike.filter(isOther).slice(0, 3);
  }
}
