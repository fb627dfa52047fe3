/** What search knows of a tool. Work is cached by the object's identity, so a changed tool needs a new object. */
export interface ToolDocument {
  /** The server's own name for the tool. */
  readonly name: string;
  readonly serverName: string;
  readonly serverDescription: string;
  readonly serverTags: readonly string[];
  /** The MCP tool, with an admin's overrides applied. It may have any shape and size. */
  readonly definition: Record<string, unknown>;
}
