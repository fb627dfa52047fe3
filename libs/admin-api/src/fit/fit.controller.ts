import { Get, Query } from '@nestjs/common';
import type { Account } from '@toolway/access';
import { Operation, Resource, SignedIn } from '@toolway/rest';
import { entryPageSchema } from '../catalog/entries.ts';
import { ENDPOINT_ERRORS as errors } from '../catalog/viewer.ts';
import {
  fitQuery,
  fitSchema,
  lookalikePageSchema,
  lookalikesQuery,
  unusedQuery,
  type FitQuery,
  type LookalikesQuery,
  type UnusedQuery,
} from './fit.schema.ts';
import { FitService } from './fit.service.ts';

@Resource('endpoints', 'catalog')
export class FitController {
  constructor(private readonly fits: FitService) {}

  @Get('fit')
  @Operation({
    id: 'checkFit',
    summary: "Does an endpoint fit a client's limits?",
    permission: 'self',
    result: fitSchema,
    errors,
  })
  fit(@SignedIn() account: Account, @Query({ schema: fitQuery }) query: FitQuery) {
    return this.fits.fit(account, query);
  }

  @Get('lookalikes')
  @Operation({
    id: 'listLookalikes',
    summary: 'List the tools that a search cannot tell apart',
    permission: 'observe',
    result: lookalikePageSchema,
    errors,
  })
  lookalikes(@Query({ schema: lookalikesQuery }) query: LookalikesQuery) {
    return this.fits.lookalikes(query);
  }

  @Get('unused')
  @Operation({
    id: 'listUnusedTools',
    summary: 'List the tools that nobody has called',
    permission: 'observe',
    result: entryPageSchema,
    errors,
  })
  unused(@Query({ schema: unusedQuery }) query: UnusedQuery) {
    return this.fits.unused(query);
  }
}
