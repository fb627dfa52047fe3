import { Module, type DynamicModule } from '@nestjs/common';
import { getDataSourceToken, getEntityManagerToken } from '@nestjs/typeorm';
import { Database } from './database.ts';
import { Secrets } from './secrets.ts';

@Module({})
export class DatabaseModule {
  /**
   * Provides what `TypeOrmModule.forFeature` needs. `TypeOrmModule.forRoot` is left out: its shutdown hook would
   * close the pool ahead of `Database.close`, and it allows one default data source in a process.
   */
  static forRoot(database: Database): DynamicModule {
    const providers = [
      { provide: Database, useValue: database },
      { provide: Secrets, useValue: database.secrets },
      { provide: getDataSourceToken(), useValue: database.dataSource },
      { provide: getEntityManagerToken(), useValue: database.dataSource.manager },
    ];
    return { module: DatabaseModule, global: true, providers, exports: providers };
  }
}
