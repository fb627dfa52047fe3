import { Module } from '@nestjs/common';
import { ChangesModule } from '@toolway/changes';
import { ServersService } from './servers.service.ts';

@Module({ imports: [ChangesModule], providers: [ServersService], exports: [ServersService] })
export class ServersModule {}
