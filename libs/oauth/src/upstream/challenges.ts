import { Injectable } from '@nestjs/common';
import { Records } from '../records.ts';
import { sdk, type Challenge } from './grant.ts';

const LIFETIME_MS = 7 * 86_400_000;
const MAX_SCOPE_LENGTH = 4096;

/** What servers have last asked for, until someone signs in, on whichever replica. */
@Injectable()
export class Challenges {
  constructor(private readonly records: Records) {}

  async of(serverId: string, userId: string | null): Promise<Challenge | undefined> {
    return (await this.records.find('challenge', `${serverId} ${userId}`))?.value as Challenge | undefined;
  }

  async note(serverId: string, userId: string | null, challenge: Challenge): Promise<void> {
    const last = await this.of(serverId, userId);
    const union = (await sdk()).computeScopeUnion(last?.scope, challenge.scope);
    const scope = union && union.length > MAX_SCOPE_LENGTH ? last?.scope : union;
    const resourceMetadataUrl = challenge.resourceMetadataUrl ?? last?.resourceMetadataUrl;
    if (last && last.scope === scope && last.resourceMetadataUrl === resourceMetadataUrl) return;
    await this.records.put(
      'challenge',
      `${serverId} ${userId}`,
      { resourceMetadataUrl, scope },
      { lifetimeMs: LIFETIME_MS },
    );
  }

  forget(serverId: string, userId: string | null): Promise<void> {
    return this.records.remove('challenge', `${serverId} ${userId}`);
  }
}
