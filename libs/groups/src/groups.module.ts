import { Module } from '@nestjs/common';
import { ChangesModule } from '@toolway/changes';
import { GroupsService } from './groups.service.ts';

@Module({ imports: [ChangesModule], providers: [GroupsService], exports: [GroupsService] })
export class GroupsModule {}
