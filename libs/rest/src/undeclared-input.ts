import type { ExecutionContext } from '@nestjs/common';
import { ROUTE_ARGS_METADATA } from '@nestjs/common/constants.js';
import { RouteParamtypes } from '@nestjs/common/enums/route-paramtypes.enum.js';
import { requestIn } from './rest-request.ts';
import { refuseUnknownFields } from './unknown-fields.ts';

/** No pipe sees what a handler does not ask for, and `?dryRun=true` must not be answered with a deletion. */
export function refuseUndeclaredInput(context: ExecutionContext): void {
  const parameters = Reflect.getMetadata(ROUTE_ARGS_METADATA, context.getClass(), context.getHandler().name) as
    object | undefined;
  const takes = (type: RouteParamtypes): boolean =>
    Object.keys(parameters ?? {}).some((key) => key.startsWith(`${type}:`));
  const { query, body } = requestIn(context);
  if (!takes(RouteParamtypes.QUERY))
    refuseUnknownFields(query, {}, () => 'is not a parameter: this route takes no query');
  if (!takes(RouteParamtypes.BODY)) refuseUnknownFields(body, {}, () => 'is not a field: this route takes no body');
}
