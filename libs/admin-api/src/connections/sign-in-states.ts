import { Injectable } from '@nestjs/common';
import { Challenges, CodeFlow } from '@toolway/oauth';
import type { Server } from '@toolway/servers';
import type { SignInState } from './connection.schema.ts';

const listOf = (scope: string | undefined): string[] => scope?.split(' ').filter(Boolean) ?? [];

@Injectable()
export class SignInStates {
  constructor(
    private readonly flow: CodeFlow,
    private readonly challenges: Challenges,
  ) {}

  /** `userId` is null for the hub's own sign-in. */
  async of(server: Server, userId: string | null): Promise<SignInState> {
    const grant = await this.flow.grantOf(server, userId);
    const scopes = listOf(grant?.scope);
    const wanted = listOf((await this.challenges.of(server.id, userId))?.scope);
    return {
      isSignedIn: grant !== undefined,
      issuer: grant?.authority.issuer ?? null,
      scopes,
      wantedScopes: wanted.filter((one) => !scopes.includes(one)),
    };
  }
}
