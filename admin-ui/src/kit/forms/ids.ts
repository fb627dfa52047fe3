let count = 0;

/** Ties a label to its control. */
export const newId = (): string => `field-${++count}`;
