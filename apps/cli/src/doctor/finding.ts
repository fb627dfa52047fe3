/** The outcome of one check. Only a failure changes the exit code. */
export type Finding =
  | { check: string; outcome: 'ok'; detail: string }
  | { check: string; outcome: 'warning' | 'failure'; detail: string; remedy: string };

export const ok = (check: string, detail: string): Finding => ({ check, outcome: 'ok', detail });

export const warning = (check: string, detail: string, remedy: string): Finding => ({
  check,
  outcome: 'warning',
  detail,
  remedy,
});

export const failure = (check: string, detail: string, remedy: string): Finding => ({
  check,
  outcome: 'failure',
  detail,
  remedy,
});

/** From a message of the hub, which states the cause in its first sentence and the remedy after it. */
export function failureIn(check: string, message: string, otherwise: string): Finding {
  const [, detail = message, remedy = otherwise] = /^(.*?\.) ([A-Z].*)$/s.exec(message) ?? [];
  return failure(check, detail, remedy);
}

export function serverFailure(
  check: string,
  { reason, remedy, output }: { reason: string; remedy: string; output?: string },
): Finding {
  return failure(check, output ? `${reason} Its last output:\n${output.trimEnd()}` : reason, remedy);
}
