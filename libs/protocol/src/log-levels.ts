/** Least severe first. */
export const LOG_LEVELS = ['debug', 'info', 'notice', 'warning', 'error', 'critical', 'alert', 'emergency'] as const;

export type LogLevel = (typeof LOG_LEVELS)[number];

const severityOf = (level: unknown): number => (LOG_LEVELS as readonly unknown[]).indexOf(level);

export const isLogLevel = (value: unknown): value is LogLevel => severityOf(value) >= 0;

export const isWanted = (level: unknown, least: LogLevel | undefined): boolean =>
  least !== undefined && severityOf(level) >= severityOf(least);
