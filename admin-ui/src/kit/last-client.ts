const STORAGE_KEY = 'toolway.client';

/** The MCP client that the user chose last. */
export const lastClient = {
  read: (): string => localStorage.getItem(STORAGE_KEY) ?? 'claude-code',
  write: (client: string): void => localStorage.setItem(STORAGE_KEY, client),
};
