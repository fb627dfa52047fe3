import { localTimeOf, momentOf } from '../../core/local-time';
import { control, required } from '../../kit/forms/controls';

const DAY_MS = 86_400_000;
const DAYS = { week: 7, month: 30, quarter: 90, year: 365 };

export type Lifetime = keyof typeof DAYS | 'never' | 'date';
export type ExpiryControls = ReturnType<typeof expiryControls>;

/** To spread into a form, so that a refused `expiresAt` finds its control. */
export function expiryControls(before: string | null | undefined, byDefault: Lifetime) {
  const lifetime = control<Lifetime>(before ? 'date' : byDefault);
  const expiresAt = control(localTimeOf(before), required);
  const leaveOutIfHidden = (): void => expiresAt[lifetime.value === 'date' ? 'enable' : 'disable']();
  lifetime.valueChanges.subscribe(leaveOutIfHidden);
  leaveOutIfHidden();
  return { lifetime, expiresAt };
}

/** The input has no seconds, so a date that was left alone is kept as it was. */
export function expiryOf(
  { lifetime: { value }, expiresAt }: ExpiryControls,
  before: string | null = null,
): string | null {
  if (value === 'never') return null;
  if (value !== 'date') return new Date(Date.now() + DAYS[value] * DAY_MS).toISOString();
  return expiresAt.value === localTimeOf(before) ? before : (momentOf(expiresAt.value) ?? before);
}
