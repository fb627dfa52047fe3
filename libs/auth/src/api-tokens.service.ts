import { Injectable } from '@nestjs/common';
import { DefinitionStore } from '@toolway/changes';
import { ApiTokenEntity } from './api-token.entity.ts';
import { apiTokenSchema, type ApiToken } from './api-token.schema.ts';

@Injectable()
export class ApiTokensService extends DefinitionStore<ApiToken, ApiToken, ApiTokenEntity> {
  constructor() {
    super({
      noun: 'token',
      schema: apiTokenSchema,
      entity: ApiTokenEntity,
      unique: { field: 'tokenHash', noun: 'secret' },
      nameOf: (token) => token.name,
      toRow: (token) => Object.assign(new ApiTokenEntity(), token, { expiresAt: new Date(token.expiresAt) }),
      fromRow: ({ expiresAt, ...row }) => ({ ...row, expiresAt: expiresAt.toISOString() }),
      masked: ({ tokenHash, ...token }) => token,
    });
  }
}
