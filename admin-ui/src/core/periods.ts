const HOUR_MS = 3_600_000;
const LENGTHS_MS = { hour: HOUR_MS, day: 24 * HOUR_MS, week: 7 * 24 * HOUR_MS, month: 30 * 24 * HOUR_MS };

export type Period = keyof typeof LENGTHS_MS;
export const PERIODS = Object.keys(LENGTHS_MS) as Period[];

/** Of the period that ends now. */
export const startOf = (period: Period): string => new Date(Date.now() - LENGTHS_MS[period]).toISOString();
