import { FormGroup } from '@angular/forms';
import { format } from '../../../core/format';
import { control, required, trimmedLinesOf } from '../../../kit/forms/controls';
import type { Remote } from '../connection';

type Options = NonNullable<Remote['openapi']>;
type Security = NonNullable<Options['security']>['type'] | 'none';

export type OpenApiForm = ReturnType<typeof openApiForm>;

export const isNamed = (type: Security): type is 'header' | 'query' | 'cookie' =>
  type === 'header' || type === 'query' || type === 'cookie';

const textOf = (schema: Options['schema'] = ''): string => (typeof schema === 'string' ? schema : format.json(schema));

export const openApiForm = (options?: Options) =>
  new FormGroup({
    source: control<'url' | 'inline'>(options?.schema === undefined ? 'url' : 'inline'),
    url: control(options?.url ?? '', required),
    schema: control(textOf(options?.schema), required),
    security: new FormGroup({
      type: control<Security>(options?.security?.type ?? 'none'),
      name: control(options?.security?.name ?? '', required),
      value: control(options?.security?.value ?? '', required),
    }),
    operations: control(options?.operations?.join('\n') ?? ''),
    exceptOperations: control(options?.exceptOperations?.join('\n') ?? ''),
    externalRefs: control(options?.externalRefs ?? false),
  });

/** Each control that is not always shown, and whether it is now. */
export function shownOf({ controls: { source, url, schema, security } }: OpenApiForm) {
  const { type, name, value } = security.controls;
  return [
    [url, source.value === 'url'],
    [schema, source.value === 'inline'],
    [name, isNamed(type.value)],
    [value, type.value !== 'none'],
  ] as const;
}

/** A description that is stored as an object stays one, unless it was edited. */
export function openApiOf(form: OpenApiForm, before: Options | undefined): Options {
  const { source, url, schema, security, operations, exceptOperations, externalRefs } = form.getRawValue();
  const { type, name, value } = security;
  return {
    ...(source === 'url'
      ? { url: url.trim() }
      : { schema: schema === textOf(before?.schema) ? before?.schema : schema }),
    security: type === 'none' ? undefined : { type, name: isNamed(type) ? name.trim() : undefined, value },
    operations: trimmedLinesOf(operations),
    exceptOperations: trimmedLinesOf(exceptOperations),
    externalRefs,
  };
}
