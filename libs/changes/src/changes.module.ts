import { Module } from '@nestjs/common';
import { AuditTrail } from './audit-trail.ts';
import { ChangesService } from './changes.service.ts';

@Module({ providers: [AuditTrail, ChangesService], exports: [AuditTrail, ChangesService] })
export class ChangesModule {}
