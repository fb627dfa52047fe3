const EVENT_ID = /^([rs][\da-f]+)\.(\d{1,15})$/;

/** How far a client has read in a feed. */
export interface Position {
  readonly name: string;
  readonly after: number;
}

export function positionOf(lastEventId: unknown): Position | undefined {
  const [, name, number] = EVENT_ID.exec(String(lastEventId)) ?? [];
  return name === undefined ? undefined : { name, after: Number(number) };
}
