import { language } from './language';
import { WORDS } from './words';

type Words = typeof WORDS.en;

/**
 * A page's texts, on top of the words that all pages share. The compiler checks that Chinese has each of them.
 * Reading one reads the language's signal, so templates follow a switch.
 */
export function defineTexts<T extends object>(en: T, zh: NoInfer<T>): Readonly<Omit<Words, keyof T> & T> {
  const all = { en: { ...WORDS.en, ...en }, zh: { ...WORDS.zh, ...zh } };
  return new Proxy(all.en, { get: (_texts, key) => Reflect.get(all[language()], key) });
}

export const words = defineTexts({}, {});
