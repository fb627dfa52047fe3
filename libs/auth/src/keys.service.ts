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
      toRow: (key) => key,
      fromRow: (row) => structuredClone(row),
      masked: ({ tokenHash, ...key }) => key,
    });
  }
}
