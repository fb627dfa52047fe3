import { Injectable } from '@nestjs/common';
import type { Principal } from '@toolway/access';
import { ToolsService } from '@toolway/dispatch';
import { listQuery, pageOf, pageSchema, type ListQuery, type Page } from '@toolway/rest';
import { ViewsService, WHOLE_HUB, type Endpoint } from '@toolway/view';
import { z } from 'zod';

/** Every server in the mode `browse`, whatever routes are set. */
export const SYSTEM_ENDPOINT: Endpoint = { ...WHOLE_HUB, id: `system:${WHOLE_HUB.id}`, mode: 'browse' };

const systemToolSchema = z
  .object({ name: z.string(), description: z.string(), inputSchema: z.record(z.string(), z.unknown()) })
  .meta({ id: 'SystemTool' });

export const systemToolPageSchema = pageSchema(systemToolSchema, 'SystemToolPage');
export const systemToolsQuery = listQuery('name');

export type SystemTool = z.output<typeof systemToolSchema>;

/** The hub's own tools of the mode `browse`, for those who have a token and no key. */
@Injectable()
export class SystemTools {
  constructor(
    private readonly views: ViewsService,
    private readonly tools: ToolsService,
  ) {}

  list(principal: Principal, query: ListQuery): Page<SystemTool> {
    const texts = this.tools.definitions(this.views.of(SYSTEM_ENDPOINT, principal));
    return pageOf(
      texts.map((text) => JSON.parse(text) as SystemTool),
      query,
      {
        orders: { name: ({ name }) => name },
        idOf: ({ name }) => name,
        textOf: ({ name, description }) => `${name} ${description}`,
        show: (tool) => tool,
      },
    );
  }
}
