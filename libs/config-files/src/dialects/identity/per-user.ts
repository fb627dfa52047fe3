import type { ServerFields } from '../../applied-content.ts';
import type { Item } from '../../item.ts';
import { readStated } from '../read-stated.ts';

const FIELD_KEYS = ['description', 'required'];

export function readPerUser(perUser: Item): ServerFields['perUser'] {
  if (perUser.isUnset) return undefined;
  const fieldsIn = (list: Item, keys: string[]) =>
    list.isUnset
      ? undefined
      : list.list().map((field) => ({ name: field.get('name').requiredText(), ...readStated(field, keys) }));
  return {
    oauth: perUser.get('oauth').boolean(),
    headers: fieldsIn(perUser.get('headers'), [...FIELD_KEYS, 'prefix']),
    env: fieldsIn(perUser.get('env'), FIELD_KEYS),
  };
}
