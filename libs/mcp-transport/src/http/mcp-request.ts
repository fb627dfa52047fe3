import { HubError } from '@toolway/access';
import type { AuthenticatedRequest } from '@toolway/auth';

export interface McpRequest extends AuthenticatedRequest {
  params: { '*'?: string };
  query: { sessionId?: string | string[] };
}

export const wrongMethod = (allow: string, message: string): HubError =>
  new HubError('method_not_allowed', message, { allow });
