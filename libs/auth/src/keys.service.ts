import { Injectable } from '@nestjs/common';
import { DefinitionStore, type Change } from '@toolway/changes';
import { Any, type EntityManager } from 'typeorm';
import { KeyEntity } from './key.entity.ts';
import { keySchema, type Key, type KeyInput } from './key.schema.ts';
import { RevokedTokenEntity } from './revoked-token.entity.ts';

const REVOKE = `
  INSERT INTO revoked_tokens SELECT token_hash FROM keys WHERE id = ANY($1::uuid[]) AND token_hash <> ALL($2::text[])
  ON CONFLICT DO NOTHING`;

const fromRow = ({ expiresAt, ...row }: KeyEntity): Key => ({ ...row, expiresAt: expiresAt?.toISOString() ?? null });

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
      fromRow,
      masked: ({ tokenHash, previous, ...key }) => ({ ...key, previousTokenExpiresAt: previous?.expiresAt ?? null }),
    });
  }

  /** Without making entities, which would take most of each reload where there are thousands of keys. */
  override async list(manager: EntityManager): Promise<Key[]> {
    const { columns } = manager.getRepository(KeyEntity).metadata;
    const fields = columns.map(({ databaseName, propertyName }) => `"${databaseName}" AS "${propertyName}"`);
    return (await manager.query<KeyEntity[]>(`SELECT ${fields.join()} FROM keys`)).map(fromRow);
  }

  override async save(change: Change, inputs: readonly KeyInput[]): Promise<void> {
    await revoke(
      change,
      inputs.map(({ id }) => id),
      inputs.map(({ tokenHash }) => tokenHash),
    );
    await super.save(change, inputs);
  }

  override async remove(change: Change, ids: readonly string[]): Promise<void> {
    await revoke(change, ids, []);
    await super.remove(change, ids);
  }

  async revokedAmong(manager: EntityManager, tokenHashes: readonly string[]): Promise<string[]> {
    const rows = await manager.findBy(RevokedTokenEntity, { tokenHash: Any(tokenHashes) });
    return rows.map(({ tokenHash }) => tokenHash);
  }
}

/** Remembers the tokens that these keys lose. One that the config file drops may be on its way to another file. */
async function revoke({ actor, manager }: Change, ids: readonly string[], kept: readonly string[]): Promise<void> {
  if (actor.kind !== 'file' && ids.length > 0) await manager.query(REVOKE, [ids, kept]);
}
