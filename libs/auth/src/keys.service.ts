import { Injectable } from '@nestjs/common';
import { DefinitionStore } from '@toolway/changes';
import { KeyEntity } from './key.entity.ts';
import { keySchema, type Key, type KeyInput } from './key.schema.ts';

@Injectable()
export class KeysService extends DefinitionStore<Key, KeyInput, KeyEntity> {
  constructor() {
    super({
      noun: 'key',
      schema: keySchema,
      entity: KeyEntity,
      unique: { field: 'tokenHash', noun: 'token' },
      nameOf: (key) => key.name,
      toRow: (key) =>
        Object.assign(new KeyEntity(), key, { expiresAt: key.expiresAt === null ? null : new Date(key.expiresAt) }),
      fromRow: ({ expiresAt, ...row }) => ({ ...row, expiresAt: expiresAt?.toISOString() ?? null }),
      masked: ({ tokenHash, previous, ...key }) => ({ ...key, previousTokenExpiresAt: previous?.expiresAt ?? null }),
    });
  }
}
