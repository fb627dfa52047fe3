/** PostgreSQL's text holds neither a NUL nor half a surrogate pair, and one such name would fail a whole batch. */
export const storable = (text: string): string => text.replace(/[\0\p{Cs}]/gu, '\ufffd');
