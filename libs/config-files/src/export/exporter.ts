import { Injectable } from '@nestjs/common';
import type { Actor } from '@toolway/access';
import { AuditTrail } from '@toolway/changes';
import { DataSource } from 'typeorm';
import { Stores } from '../stores.ts';
import { exportConfig, type ExportOptions } from './export-config.ts';

@Injectable()
export class Exporter {
  constructor(
    private readonly dataSource: DataSource,
    private readonly stores: Stores,
    private readonly trail: AuditTrail,
  ) {}

  async export(actor: Actor, options: ExportOptions): Promise<object> {
    const stored = await this.dataSource.transaction('REPEATABLE READ', (manager) => this.stores.load(manager));
    await this.trail.note(actor, { action: 'config.export', targetName: '', after: { secrets: options.secrets } });
    return exportConfig(stored, options);
  }
}
