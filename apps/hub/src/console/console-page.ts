import type { Language } from '@toolway/settings';

export interface PageValues {
  readonly publicPath: string;
  /** With no slash at its end. Empty without PUBLIC_URL. */
  readonly publicUrl: string;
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
export function fillPage(index: string, values: PageValues): string {
  const { publicPath, publicUrl, language, detectLanguage, nonce } = values;
  let html = index.replaceAll('CSP_NONCE', nonce);
  html = withAttribute(html, 'html', 'lang', language);
  html = withAttribute(html, 'html', 'data-detect-language', String(detectLanguage));
  html = withAttribute(html, 'html', 'data-public-url', publicUrl);
  return withAttribute(html, 'base', 'href', `${publicPath}/`);
}
