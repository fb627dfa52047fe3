import { Reflector } from '@nestjs/core';

/** Who may use a route: anyone, or an MCP principal. The global guard refuses a route that does not say. */
export const Permission = Reflector.createDecorator<'public' | 'mcp'>();
