import type { DataSource, EntityManager } from 'typeorm';
import type { Call } from './call.ts';

/** A batch whose COMMIT was sent, and may have been carried out though no answer came. */
export interface UnconfirmedBatch {
  readonly calls: readonly Call[];
  readonly transactionId: string;
}

export async function transactionIdOf(manager: EntityManager): Promise<string> {
  const [{ id }] = await manager.query<[{ id: string }]>('SELECT pg_current_xact_id()::xid::text AS id');
  return id;
}

/** Throws while that is not decided. It looks for a row, since a server that has crashed may use an id again. */
export async function wasCommitted(dataSource: DataSource, batch: UnconfirmedBatch): Promise<boolean> {
  const finds = async (rows: string, ...values: unknown[]): Promise<boolean> =>
    (await dataSource.query<unknown[]>(`SELECT 1 FROM ${rows} LIMIT 1`, [batch.transactionId, ...values])).length > 0;
  if (await finds('pg_stat_activity WHERE backend_xid = $1::xid')) {
    throw new Error('the server has not ended the transaction of the last batch');
  }
  const at = batch.calls[0]?.at ?? 0;
  return finds('calls WHERE xmin = $1::xid AND at BETWEEN $2 AND $3', new Date(at - 1), new Date(at + 1));
}
