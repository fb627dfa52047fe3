import type { Language } from '@toolway/settings';

export interface PageValues {
  readonly publicPath: string;
  readonly language: Language;
  readonly detectLanguage: boolean;
  readonly nonce: string;
}

const escaped = (text: string): string => text.replace(/[&"<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);

function withAttribute(html: string, tag: string, name: string, value: string): string {
  const attribute = new RegExp(`(<${tag}\\b[^>]*?\\s${name}=")[^"]*`);
  // A function, because "$" has a meaning in a replacement string.
  return html.replace(attribute, (_, start: string) => start + escaped(value));
}

/** Gives the built index.html what only the running hub knows. */
export function fillPage(index: string, { publicPath, language, detectLanguage, nonce }: PageValues): string {
  let html = index.replaceAll('CSP_NONCE', nonce);
  html = withAttribute(html, 'html', 'lang', language);
  html = withAttribute(html, 'html', 'data-detect-language', String(detectLanguage));
  return withAttribute(html, 'base', 'href', `${publicPath}/`);
}
