export const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS'] as const;

export interface Parameter {
  /** Its name among the tool's arguments. */
  readonly argument: string;
  readonly name: string;
  readonly in: 'path' | 'query' | 'header' | 'cookie';
  /** `json` stands for one that is described by `content`. */
  readonly style: string;
  readonly explode: boolean;
  readonly required: boolean;
  /** The keys of an object can become names of their own. */
  readonly takesObject: boolean;
}

/** Of one field of a form. */
export interface Encoding {
  readonly style?: string | undefined;
  readonly explode?: boolean | undefined;
  readonly contentType?: string | undefined;
  /** Its argument is in base64. */
  readonly isFile?: boolean;
}

export interface Body {
  readonly kind: 'json' | 'form' | 'multipart' | 'text' | 'binary';
  readonly mediaType: string;
  readonly required: boolean;
  readonly encodings: ReadonlyMap<string, Encoding>;
}

/** What an operation can be chosen by. */
export interface Label {
  readonly name: string;
  readonly method: string;
  readonly path: string;
  readonly tags: readonly string[];
}

export interface Operation extends Label {
  readonly method: (typeof METHODS)[number];
  readonly parameters: readonly Parameter[];
  readonly body: Body | undefined;
  readonly accept: string;
  /** The tool's definition, as JSON. */
  readonly tool: string;
}

/** What the hub keeps of an OpenAPI description. */
export interface Service {
  readonly info: { readonly title: string; readonly version: string; readonly description: string };
  /** The address of its first server, which may be relative. */
  readonly baseUrl: string;
  readonly operations: readonly Operation[];
  readonly faults: readonly (Label & { readonly cause: string })[];
}
