import { Module } from '@nestjs/common';
import { Connector } from './connector.ts';
import { ProcessLauncher } from './process-launcher.ts';

@Module({ providers: [Connector, ProcessLauncher], exports: [Connector] })
export class UpstreamsModule {}
