import { KINDS, type Item, type Kind } from '@toolway/catalog';
import { toJsonText, withMembers, type JsonObject, type JsonText } from '@toolway/protocol';
import type { Server, ToolOverride } from '@toolway/servers';

/** An item as one endpoint presents it. */
export class Entry {
  private listed: JsonText | undefined;

  constructor(
    readonly kind: Kind,
    /** Its public name. */
    readonly name: string,
    readonly server: Server,
    readonly item: Item,
    readonly override: ToolOverride | undefined,
    /** Its server is enabled, it is, and the endpoint selects it. */
    readonly isOffered: boolean,
  ) {}

  /** The server's definition, with the admin's description. */
  get definition(): JsonObject {
    const description = this.override?.description;
    return description === undefined ? this.item.value : { ...this.item.value, description };
  }

  /** The definition as it is listed: the server's own text, but for the name and the admin's description. */
  get text(): JsonText {
    const description = this.override?.description;
    return (this.listed ??= withMembers(this.item.text, {
      [KINDS[this.kind].keyField]: toJsonText(this.name),
      ...(description !== undefined && { description: toJsonText(description) }),
    }));
  }
}
