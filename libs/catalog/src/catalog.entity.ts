import { ServerEntity } from '@toolway/servers';
import { Column, Entity, ForeignKey, PrimaryColumn } from 'typeorm';

/** A part of what a server offered when it was last read. It is deleted with the server. */
@Entity('catalogs')
export class CatalogEntity {
  @PrimaryColumn('uuid', { name: 'server_id' })
  @ForeignKey(() => ServerEntity, { name: 'catalogs_server_id_fkey', onDelete: 'CASCADE' })
  serverId!: string;

  @PrimaryColumn('integer')
  position!: number;

  /** One of `OfferParts` as JSON, in which each item is a string that holds its source text. */
  @Column('text')
  part!: string;
}

/** An item that came second to a public name, and keeps its suffix. */
@Entity('yielded_names')
export class YieldedNameEntity {
  @PrimaryColumn('text')
  namespace!: string;

  @PrimaryColumn('text')
  claim!: string;
}
