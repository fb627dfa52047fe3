import { Injectable } from '@nestjs/common';
import { Secrets } from '@toolway/database';
import { SettingsService } from '@toolway/settings';
import type { ClientMetadata } from 'oidc-provider';
import { DataSource, type EntityManager } from 'typeorm';
import { OAuthClientEntity } from './client.entity.ts';

/** Those that nobody has authorized, and that have had the time to ask. */
const EVICT = `
  DELETE FROM oauth_clients WHERE id IN (
    SELECT id FROM oauth_clients
    WHERE NOT is_preset AND created_at < now() - interval '15 minutes' AND id NOT IN (SELECT client_id FROM authorizations)
    ORDER BY created_at LIMIT $1)`;

export interface OAuthClient extends Omit<OAuthClientEntity, 'sealed'> {
  readonly metadata: ClientMetadata;
}

/** The stored clients. Anyone may register one, so that does not take the write path. */
@Injectable()
export class OAuthClients {
  constructor(
    private readonly dataSource: DataSource,
    private readonly secrets: Secrets,
    private readonly settings: SettingsService,
  ) {}

  async list(): Promise<OAuthClient[]> {
    return (await this.dataSource.manager.find(OAuthClientEntity)).map((row) => this.opened(row));
  }

  async find(id: string): Promise<OAuthClient | undefined> {
    const row = /^[\w-]+$/.test(id) && (await this.dataSource.manager.findOneBy(OAuthClientEntity, { id }));
    return row ? this.opened(row) : undefined;
  }

  /** False if the hub holds as many as it may, and all are in use. */
  async register(metadata: ClientMetadata): Promise<boolean> {
    const { manager } = this.dataSource;
    const excess = async (): Promise<number> =>
      (await manager.countBy(OAuthClientEntity, { isPreset: false })) +
      1 -
      this.settings.current['oauthServer.maxClients'];
    const tooMany = await excess();
    if (tooMany > 0) await manager.query(EVICT, [tooMany]);
    if (tooMany > 0 && (await excess()) > 0) return false;
    await this.add(manager, metadata, false);
    return true;
  }

  async add(manager: EntityManager, metadata: ClientMetadata, isPreset: boolean): Promise<OAuthClient> {
    const { client_id: id, client_name: name = id } = metadata;
    const sealed = this.secrets.seal(JSON.stringify(metadata));
    const row = manager.create(OAuthClientEntity, { id, name, isPreset, sealed, createdAt: new Date() });
    await manager.insert(OAuthClientEntity, row);
    return this.opened(row);
  }

  private opened({ sealed, ...fields }: OAuthClientEntity): OAuthClient {
    return { ...fields, metadata: JSON.parse(this.secrets.open(sealed)) as ClientMetadata };
  }
}
