import escapeHtml from 'escape-html';

export const PAGE_HEADERS = {
  'content-type': 'text/html; charset=utf-8',
  'content-security-policy': "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'",
  'referrer-policy': 'no-referrer',
  'cache-control': 'no-store',
};

/** For a browser whose flow ends outside the console. */
export const plainPage = (title: string, text: string): string => `<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark">
<title>${escapeHtml(title)} · Toolway</title>
<body style="font: 1rem/1.5 system-ui; max-width: 36rem; margin: 15vh auto; padding: 0 1rem; overflow-wrap: anywhere">
<main><h1>${escapeHtml(title)}</h1><p>${escapeHtml(text)}</p></main>
`;
