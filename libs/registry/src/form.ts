import type { Fault } from '@toolway/access';
import { MASK } from '@toolway/changes';
import type { Field, Values } from './registry.schema.ts';
import type { Input } from './server-json.ts';

const VARIABLE = /\{([^{}\s]+)\}/g;
const FORMATS = { number: /^-?\d+(\.\d+)?$/, boolean: /^(true|false)$/, string: /^/, filepath: /^/ };

interface Asking extends Input {
  readonly variables?: Record<string, Input> | undefined;
  readonly isRepeated?: boolean | undefined;
}

function faultOf({ isRequired, isRepeated, choices, format }: Field, texts: readonly string[]): string | undefined {
  if (texts.length === 0) return isRequired ? 'is required' : undefined;
  if (texts.length > 1 && !isRepeated) return 'takes one value';
  if (texts.some((text) => text.includes('\0'))) return 'must not contain a NUL character';
  if (choices.length > 0 && !texts.every((text) => choices.includes(text)))
    return `must be one of ${choices.join(', ')}`;
  if (texts.every((text) => FORMATS[format].test(text))) return undefined;
  return format === 'number' ? 'must be a number' : 'must be true or false';
}

/** Resolves an entry's inputs with an admin's values. The fields are those that it has been asked for by the end. */
export class Form {
  readonly fields = new Map<string, Field>();
  private readonly wrong: Fault[] = [];
  private readonly variables = new Map<string, Field>();

  constructor(
    private readonly values: Values,
    private readonly isMasked = false,
  ) {}

  get faults(): Fault[] {
    const known = [...this.fields.keys()].join(', ') || 'none';
    const unknown = Object.keys(this.values).filter((id) => !this.fields.has(id));
    return [
      ...this.wrong,
      ...unknown.map((id) => ({ field: `values.${id}`, detail: `is no field. It has: ${known}` })),
    ];
  }

  /** What an input comes to, once for each time that it is repeated. Nothing if it is optional and left empty. */
  resolve(label: string, input: Asking): string[] {
    const { value: template } = input;
    if (template === undefined) return this.read(this.add(label, input));

    const columns = new Map<string, string[]>();
    for (const [, name = ''] of template.matchAll(VARIABLE)) {
      const variable = input.variables && Object.hasOwn(input.variables, name) ? input.variables[name] : undefined;
      if (variable?.value !== undefined) columns.set(name, [variable.value]);
      else if (variable) columns.set(name, this.read(this.variable(name, variable, input)));
      // Many entries ask for a key as "Bearer {key}" and declare no variable.
      else if (input.isSecret && /^\w+$/.test(name)) columns.set(name, this.read(this.variable(name, input, input)));
    }
    const lengths = [...columns.values()].map(({ length }) => length);
    if (lengths.includes(0)) return [];
    return Array.from({ length: Math.max(1, ...lengths) }, (_, at) =>
      template.replace(
        VARIABLE,
        (whole, name: string) => columns.get(name)?.[at] ?? columns.get(name)?.at(-1) ?? whole,
      ),
    );
  }

  /** Inputs that name the same variable share its field. */
  private variable(name: string, variable: Input, { isRequired, isSecret, isRepeated }: Asking): Field {
    const field = this.variables.get(name) ?? this.add(name, { ...variable, isRepeated });
    this.variables.set(name, field);
    field.isRequired ||= isRequired ?? false;
    field.isSecret ||= isSecret ?? false;
    return field;
  }

  private add(label: string, input: Asking): Field {
    const stem = label.replace(/^-+|=$/g, '') || 'argument';
    let id = stem;
    for (let count = 2; this.fields.has(id); count++) id = `${stem}-${count}`;
    const { description = '', isRequired = false, isSecret = false, isRepeated = false, format, choices } = input;
    const field = { id, label, description, isRequired, isSecret, isRepeated, format, choices };
    const whole = { ...field, default: input.default || null, placeholder: input.placeholder ?? null };
    this.fields.set(id, whole);
    return whole;
  }

  private read(field: Field): string[] {
    const given = Object.hasOwn(this.values, field.id) ? [this.values[field.id] ?? []].flat().filter(Boolean) : [];
    const texts = given.length === 0 && field.default ? [field.default] : given;
    const [name, detail] = [`values.${field.id}`, texts === given ? faultOf(field, texts) : undefined];
    if (detail && !this.wrong.some((fault) => fault.field === name)) this.wrong.push({ field: name, detail });
    // What the entry itself supplies always shows, or it could hide a part of the command.
    return this.isMasked &&
      field.isSecret &&
      texts.some((text) => text !== field.default && !field.choices.includes(text))
      ? texts.map(() => MASK)
      : texts;
  }
}
