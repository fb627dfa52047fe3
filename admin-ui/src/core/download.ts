/** Saves what was fetched with the sign-in's token, which a plain link cannot send. */
export function download(content: Blob, fileName: string): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement('a'), { href, download: fileName }).click();
  URL.revokeObjectURL(href);
}
