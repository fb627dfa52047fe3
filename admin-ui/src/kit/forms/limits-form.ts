import { FormGroup, Validators } from '@angular/forms';
import type { Key } from '../../api';
import { numberControl } from './controls';

type Limits = Key['limits'];
export type LimitsForm = ReturnType<typeof limitsForm>;

export const limitsForm = ({ callsPerMinute, callsPerDay }: Limits = {}) =>
  new FormGroup({
    callsPerMinute: numberControl(callsPerMinute, Validators.min(1)),
    callsPerDay: numberControl(callsPerDay, Validators.min(1)),
  });

export function limitsOf(form: LimitsForm): Limits {
  const { callsPerMinute, callsPerDay } = form.getRawValue();
  return { callsPerMinute: callsPerMinute ?? undefined, callsPerDay: callsPerDay ?? undefined };
}
