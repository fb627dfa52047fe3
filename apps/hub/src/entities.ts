import { CallEntity, CallTotalEntity, MissedSearchEntity } from '@toolway/activity';
import {
  ApiTokenEntity,
  KeyEntity,
  LastUseEntity,
  RevokedTokenEntity,
  SignInEntity,
  TeamEntity,
  UserEntity,
} from '@toolway/auth';
import { AuthorizationEntity, OAuthClientEntity } from '@toolway/authorization';
import { CatalogEntity, VersionEntity, YieldedNameEntity } from '@toolway/catalog';
import { AuditEntryEntity, RevisionEntity } from '@toolway/changes';
import { AppliedFileEntity } from '@toolway/config-files';
import { QuotaUseEntity } from '@toolway/dispatch';
import { VectorEntity } from '@toolway/embeddings';
import { GroupEntity } from '@toolway/groups';
import { SessionEntity } from '@toolway/mcp-transport';
import { CredentialEntity, OAuthRecordEntity } from '@toolway/oauth';
import { ReplicaClaimEntity, ReplicaEntity, ReplicaMessageEntity } from '@toolway/replicas';
import { ServerEntity } from '@toolway/servers';
import { SettingEntity } from '@toolway/settings';

export const ENTITIES = [
  ApiTokenEntity,
  AppliedFileEntity,
  AuditEntryEntity,
  AuthorizationEntity,
  CallEntity,
  CallTotalEntity,
  CatalogEntity,
  CredentialEntity,
  GroupEntity,
  KeyEntity,
  LastUseEntity,
  MissedSearchEntity,
  OAuthClientEntity,
  OAuthRecordEntity,
  QuotaUseEntity,
  ReplicaClaimEntity,
  ReplicaEntity,
  ReplicaMessageEntity,
  RevisionEntity,
  RevokedTokenEntity,
  ServerEntity,
  SessionEntity,
  SettingEntity,
  SignInEntity,
  TeamEntity,
  UserEntity,
  VectorEntity,
  VersionEntity,
  YieldedNameEntity,
];
