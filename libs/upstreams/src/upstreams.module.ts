import { Module } from '@nestjs/common';
import { Connector } from './connector.ts';
import { ProcessLauncher } from './process-launcher.ts';
import { ProcessLedger } from './process-ledger.ts';

@Module({
  providers: [Connector, ProcessLauncher, ProcessLedger],
  exports: [Connector, ProcessLauncher, ProcessLedger],
})
export class UpstreamsModule {}
