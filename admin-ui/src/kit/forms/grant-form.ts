import { FormGroup } from '@angular/forms';
import type { Key } from '../../api';
import { control } from './controls';

export type Grant = Key['grant'];
export type GrantForm = ReturnType<typeof grantForm>;

export const grantForm = ({ all = false, groups = [], servers = [] }: Partial<Grant> = {}) =>
  new FormGroup({ all: control(all), groups: control(groups), servers: control(servers) });

/** The form remembers its lists while it says "all", but a grant is one or the other. */
export function grantOf(form: GrantForm): Grant {
  const grant = form.getRawValue();
  return grant.all ? { all: true, groups: [], servers: [] } : grant;
}
