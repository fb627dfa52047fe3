import { applyDecorators, createParamDecorator } from '@nestjs/common';
import { ApiHeader } from '@nestjs/swagger';
import { HubError } from '@toolway/access';
import { requestIn } from './rest-request.ts';

export interface Preconditions {
  readonly ifMatch?: string | undefined;
  readonly ifNoneMatch?: string | undefined;
}

export const Conditions = createParamDecorator((_: unknown, context): Preconditions => {
  const { headers } = requestIn(context);
  return { ifMatch: headers['if-match'], ifNoneMatch: headers['if-none-match'] };
});

/** Documents the headers that `Conditions` reads. */
export const Conditional = (): MethodDecorator =>
  applyDecorators(
    ApiHeader({
      name: 'If-Match',
      required: false,
      description: 'The `etag` that was read. Any change since gives 412.',
    }),
    ApiHeader({ name: 'If-None-Match', required: false, description: 'With `*`, an item that exists gives 412.' }),
  );

/** A proxy that compresses an answer marks its tag as weak, and a shell takes its quotes off. */
const bare = (tag: string): string => tag.replace(/^\s*(W\/)?"?|"?\s*$/g, '');

const matches = (header: string, etag: string | undefined): boolean =>
  etag !== undefined && header.split(',').some((tag) => ['*', bare(etag)].includes(bare(tag)));

/** `etag` is that of the item as it is stored, if it is. */
export function checkConditions({ ifMatch, ifNoneMatch }: Preconditions, etag: string | undefined, what: string): void {
  if (ifMatch !== undefined && !matches(ifMatch, etag)) {
    const why = etag === undefined ? 'does not exist.' : 'has changed since it was read. Read it again.';
    throw new HubError('precondition_failed', `${what} ${why}`);
  }
  if (ifNoneMatch !== undefined && matches(ifNoneMatch, etag)) {
    throw new HubError('precondition_failed', `${what} exists already.`);
  }
}
