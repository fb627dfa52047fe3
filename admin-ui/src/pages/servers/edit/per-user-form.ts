import { FormArray, FormGroup } from '@angular/forms';
import type { ServerForm } from '../../../api';
import { control, required } from '../../../kit/forms/controls';

type PerUser = ServerForm['perUser'];
type Declared = NonNullable<NonNullable<PerUser>['headers']>[number];

export type PerUserForm = ReturnType<typeof perUserForm>;
export type DeclaredForm = ReturnType<typeof declaredForm>;

export const declaredForm = (declared?: Declared) =>
  new FormGroup({
    name: control(declared?.name ?? '', required),
    prefix: control(declared?.prefix ?? ''),
    description: control(declared?.description ?? ''),
    required: control(declared?.required ?? true),
  });

/** A server that is not yet per user starts with the usual: a sign-in, or one variable. */
export const perUserForm = (perUser: PerUser) =>
  new FormGroup({
    isOn: control(perUser !== undefined),
    oauth: control(perUser ? (perUser.oauth ?? false) : true),
    headers: new FormArray((perUser?.headers ?? []).map(declaredForm)),
    env: new FormArray(perUser ? (perUser.env ?? []).map(declaredForm) : [declaredForm()]),
  });

/** Without what does not go with the transport. */
export function perUserOf(form: PerUserForm, isLocal: boolean): PerUser {
  const { isOn, oauth, headers, env } = form.getRawValue();
  if (!isOn) return undefined;
  return isLocal
    ? { env: env.map(({ prefix, ...one }) => ({ ...one, name: one.name.trim() })) }
    : { oauth, headers: headers.map((one) => ({ ...one, name: one.name.trim() })) };
}
