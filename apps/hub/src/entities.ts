import { CallEntity } from '@toolway/activity';
import { KeyEntity, UserEntity } from '@toolway/auth';
import { CatalogEntity, YieldedNameEntity } from '@toolway/catalog';
import { AuditEntryEntity, RevisionEntity } from '@toolway/changes';
import { AppliedFileEntity } from '@toolway/config-files';
import { VectorEntity } from '@toolway/embeddings';
import { GroupEntity } from '@toolway/groups';
import { SessionEntity } from '@toolway/mcp-transport';
import { ServerEntity } from '@toolway/servers';
import { SettingEntity } from '@toolway/settings';

export const ENTITIES = [
  AppliedFileEntity,
  AuditEntryEntity,
  CallEntity,
  CatalogEntity,
  GroupEntity,
  KeyEntity,
  RevisionEntity,
  ServerEntity,
  SessionEntity,
  SettingEntity,
  UserEntity,
  VectorEntity,
  YieldedNameEntity,
];
