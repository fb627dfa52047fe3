export interface TabNote<T> {
  read(): T | undefined;
  write(value: T): void;
  clear(): void;
}

/** What this tab must still know when it comes back from another site. Other tabs do not see it. */
export function tabNote<T>(name: string): TabNote<T> {
  const key = `toolway.${name}${new URL(document.baseURI).pathname.slice(0, -1)}`;
  return {
    read: () => (JSON.parse(sessionStorage.getItem(key) ?? 'null') as T | null) ?? undefined,
    write: (value) => sessionStorage.setItem(key, JSON.stringify(value)),
    clear: () => sessionStorage.removeItem(key),
  };
}
