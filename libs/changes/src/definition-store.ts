import { HubError, validated } from '@toolway/access';
import { Any, type EntityManager, type EntityTarget, type FindOptionsWhere, type ObjectLiteral } from 'typeorm';
import type { z } from 'zod';
import type { Change } from './change.ts';
import { changedFields } from './changed-fields.ts';
import { inChunks } from './in-chunks.ts';

/** What sets one kind of stored definition apart from the others. */
export interface DefinitionKind<Definition, Input, Row> {
  /** Its word in messages and audit actions, such as `server`. */
  noun: string;
  schema: z.ZodType<Definition, Input>;
  entity: EntityTarget<Row>;
  /** The field, besides the id, in which no two may agree, and its word in messages. */
  unique: { field: keyof Definition & keyof Row & string; noun: string };
  nameOf(definition: Definition): string;
  toRow(definition: Definition): Row;
  fromRow(row: Row): Definition;
  masked(definition: Definition): object;
}

/** Validates, stores and audits definitions of one kind, any number in a few statements. */
export class DefinitionStore<Definition extends { id: string }, Input, Row extends ObjectLiteral> {
  constructor(private readonly kind: DefinitionKind<Definition, Input, Row>) {}

  list(manager: EntityManager): Promise<Definition[]> {
    return this.find(manager, {});
  }

  /** Creates or replaces, by id. What is already so is neither written nor audited. */
  async save(change: Change, inputs: readonly Input[]): Promise<void> {
    const definitions = inputs.map((input) => validated(this.kind.schema, input));
    await this.refuseClashes(change.manager, definitions);
    const stored = await this.find(change.manager, { id: Any(definitions.map(({ id }) => id)) });
    const before = new Map(stored.map((definition) => [definition.id, definition]));
    // Through the schema both have their keys in one order.
    const textOf = (definition: Definition): string => JSON.stringify(this.kind.schema.parse(definition));
    const changed = definitions.filter((definition) => {
      const previous = before.get(definition.id);
      return !previous || textOf(previous) !== textOf(definition);
    });

    for (const chunk of inChunks(changed)) {
      await change.manager.upsert(
        this.kind.entity,
        chunk.map((definition) => this.kind.toRow(definition)),
        ['id'],
      );
    }
    for (const definition of changed) this.audit(change, definition, before.get(definition.id), definition);
  }

  async remove(change: Change, ids: readonly string[]): Promise<void> {
    const where = { id: Any([...ids]) };
    for (const definition of await this.find(change.manager, where))
      this.audit(change, definition, definition, undefined);
    await change.manager.delete(this.kind.entity, where);
  }

  private async find(manager: EntityManager, where: ObjectLiteral): Promise<Definition[]> {
    const rows = await manager.findBy(this.kind.entity, where as FindOptionsWhere<Row>);
    return rows.map((row) => this.kind.fromRow(row));
  }

  private async refuseClashes(manager: EntityManager, definitions: Definition[]): Promise<void> {
    const { noun, unique } = this.kind;
    const ids = new Set(definitions.map(({ id }) => id));
    const holders = await this.find(manager, { [unique.field]: Any(definitions.map((one) => one[unique.field])) });
    const taken = new Set(holders.filter(({ id }) => !ids.has(id)).map((holder) => holder[unique.field]));
    for (const definition of definitions) {
      if (taken.has(definition[unique.field])) {
        const name = this.kind.nameOf(definition);
        throw new HubError(
          'already_exists',
          definition[unique.field] === name
            ? `There is a ${noun} called "${name}" already.`
            : `The ${unique.noun} of the ${noun} "${name}" is that of another ${noun}.`,
        );
      }
      taken.add(definition[unique.field]);
    }
  }

  private audit(change: Change, target: Definition, before?: Definition, after?: Definition): void {
    const verb = before && after ? 'update' : after ? 'create' : 'delete';
    change.audit({
      action: `${this.kind.noun}.${verb}`,
      targetId: target.id,
      targetName: this.kind.nameOf(target),
      before: before ? this.kind.masked(before) : null,
      after: after ? this.kind.masked(after) : null,
      changed: before && after && changedFields(before, after),
    });
  }
}
