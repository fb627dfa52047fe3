import type { Parameter } from '../operation.ts';
import { nodeOf, resolved, textOf, type Lookup, type Node } from './nodes.ts';

const STYLES = {
  path: ['simple', 'label', 'matrix'],
  query: ['form', 'spaceDelimited', 'pipeDelimited', 'deepObject'],
  header: ['simple'],
  cookie: ['form'],
};

/** They say who is asking, where the request goes or what it is, so no argument may set them. */
const RESERVED_HEADER =
  /^(accept|accept-encoding|authorization|connection|cookie|expect|forwarded|host|keep-alive|te|trailer|transfer-encoding|upgrade|x-real-ip|x-(original|rewrite)-ur[il]|x-(http-)?method(-override)?|content-(type|length|encoding)|(proxy|x-forwarded|x-toolway)-.*)$/i;
const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;

export interface DescribedParameter extends Parameter {
  readonly schema: Node;
}

/**
 * The parameters that become arguments, those of the operation over those of its path. `isFixed` tells those
 * that the hub sets, or that the description's security schemes name.
 */
export function parametersOf(
  given: readonly unknown[],
  path: string,
  lookup: Lookup,
  isFixed: (place: string, name: string) => boolean,
): DescribedParameter[] {
  const variables = Array.from(path.matchAll(/\{([^{}]+)}/g), ([, name]) => name);
  // Descriptions often forget to declare one.
  const implied = variables.map((name): Node => ({ name, in: 'path', schema: { type: 'string' } }));
  const all = new Map(
    [...implied, ...given.map((one) => resolved(one, lookup))].map((one) => [
      `${textOf(one.in)} ${textOf(one.name)}`,
      one,
    ]),
  );
  const taken = new Set(['body']);

  return [...all.values()].flatMap((one) => {
    const name = textOf(one.name);
    if (!Object.hasOwn(STYLES, textOf(one.in)) || name === '')
      throw new Error(`its parameter "${name}" is in "${textOf(one.in)}"`);
    const place = one.in as Parameter['in'];
    if (
      isFixed(place, name) ||
      (place === 'header' && RESERVED_HEADER.test(name)) ||
      (place === 'path' && !variables.includes(name))
    )
      return [];
    if ((place === 'header' || place === 'cookie') && !TOKEN.test(name))
      throw new Error(`"${name}" is no name for a ${place}`);
    const [mediaType, content] = Object.entries(nodeOf(one.content))[0] ?? ['', undefined];
    const style = mediaType.includes('json') ? 'json' : textOf(one.style ?? STYLES[place][0]);
    if (style !== 'json' && !STYLES[place].includes(style))
      throw new Error(`its parameter "${name}" has the style "${style}"`);
    let argument = name;
    while (taken.has(argument)) argument = `${place}_${argument}`;
    taken.add(argument);
    const schema = {
      ...nodeOf(one.schema ?? nodeOf(content).schema),
      ...(typeof one.description === 'string' && { description: one.description }),
    };
    const explode = typeof one.explode === 'boolean' ? one.explode : style === 'form';
    const { type = 'object' } = resolved(schema, lookup);
    const [required, takesObject] = [place === 'path' || one.required === true, [type].flat().includes('object')];
    return { argument, name, in: place, style, explode, required, takesObject, schema };
  });
}
