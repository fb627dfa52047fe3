import { Global, Module } from '@nestjs/common';
import { ChangesModule } from '@toolway/changes';
import { Asking } from './asking.ts';
import { Chores } from './chores.ts';
import { Claims } from './claims.ts';
import { Errands } from './errands.ts';
import { Mailbox } from './mailbox.ts';
import { Membership } from './membership.ts';
import { Replicas } from './replicas.ts';
import { Serving } from './serving.ts';

const EXPORTED = [Chores, Claims, Errands, Membership, Replicas];

@Global()
@Module({ imports: [ChangesModule], providers: [...EXPORTED, Asking, Mailbox, Serving], exports: EXPORTED })
export class ReplicasModule {}
