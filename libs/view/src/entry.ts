import { KINDS, needsTask, type Item, type Kind } from '@toolway/catalog';
import { isJsonObject, toJsonText, withMembers, type JsonObject, type JsonText } from '@toolway/protocol';
import type { Server, Override } from '@toolway/servers';

/** Where apps from before `_meta.ui` name their page. */
export const FLAT_APP_URI_KEY = 'ui/resourceUri';

/** An annotation is the server's own claim, and a missing one means no. */
export const isReadOnly = ({ value: { annotations } }: Item, override: Override | undefined): boolean =>
  override?.readOnly ?? (isJsonObject(annotations) && annotations.readOnlyHint === true);

/** An item as one endpoint presents it. */
export class Entry {
  private listed: JsonText | undefined;

  constructor(
    readonly kind: Kind,
    /** Its public name. */
    readonly name: string,
    readonly server: Server,
    readonly item: Item,
    readonly override: Override | undefined,
    /** Its server is enabled, it is, no review holds it back, and the endpoint selects it. */
    readonly isOffered: boolean,
  ) {}

  get key(): string {
    return this.item.key;
  }

  get isReadOnly(): boolean {
    return isReadOnly(this.item, this.override);
  }

  /** The page that shows a tool's result, by the MCP Apps extension. */
  get appUri(): string | undefined {
    const meta = this.item.value._meta;
    if (!isJsonObject(meta)) return undefined;
    const uri = (isJsonObject(meta.ui) ? meta.ui.resourceUri : undefined) ?? meta[FLAT_APP_URI_KEY];
    return typeof uri === 'string' ? uri : undefined;
  }

  /** A tool that its app calls, and that no model should be shown. */
  get isForAppsOnly(): boolean {
    const meta = this.item.value._meta;
    const visibility = isJsonObject(meta) && isJsonObject(meta.ui) ? meta.ui.visibility : undefined;
    return Array.isArray(visibility) && !visibility.includes('model');
  }

  /** The server's definition, with the hub's changes. */
  get definition(): JsonObject {
    const { changes, item } = this;
    return Object.keys(changes).length === 0 ? item.value : { ...item.value, ...changes };
  }

  /** The definition as it is listed: the server's own text, but for the name and the hub's changes. */
  get text(): JsonText {
    return (this.listed ??= withMembers(this.item.text, {
      [KINDS[this.kind].keyField]: toJsonText(this.name),
      ...Object.fromEntries(Object.entries(this.changes).map(([key, value]) => [key, toJsonText(value)])),
    }));
  }

  /** The admin's words; and no demand for a task, which clients would obey and the hub meets in their place. */
  private get changes(): JsonObject {
    const { description, readOnly } = this.override ?? {};
    return {
      ...(description !== undefined && { description }),
      ...(readOnly !== undefined &&
        this.kind === 'tools' && {
          annotations: { ...(this.item.value.annotations as JsonObject | undefined), readOnlyHint: readOnly },
        }),
      ...(needsTask(this.item) && {
        execution: { ...(this.item.value.execution as JsonObject), taskSupport: 'forbidden' },
      }),
    };
  }
}
