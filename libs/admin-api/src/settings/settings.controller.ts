import { Body, Get, Patch } from '@nestjs/common';
import type { Account } from '@toolway/access';
import type { JsonObject } from '@toolway/protocol';
import { Conditional, Conditions, Operation, Resource, SignedIn, type Preconditions } from '@toolway/rest';
import { SettingsEditor } from './settings.editor.ts';
import { settingSourcesSchema, settingsPatchSchema, shownSettingsSchema as result } from './settings.schema.ts';

@Resource('settings')
export class SettingsController {
  constructor(private readonly settings: SettingsEditor) {}

  @Get()
  @Operation({
    id: 'getSettings',
    summary: 'Read the settings in force, with their secrets masked',
    permission: 'observe',
    result,
  })
  get(@SignedIn() account: Account) {
    return this.settings.get(account);
  }

  @Get('sources')
  @Operation({
    id: 'getSettingSources',
    summary: 'See which settings a variable or the config file sets, and the defaults',
    permission: 'observe',
    result: settingSourcesSchema,
  })
  sources() {
    return this.settings.sources();
  }

  @Patch()
  @Conditional()
  @Operation({
    id: 'updateSettings',
    summary: 'Change settings; null brings back a default',
    permission: 'manage',
    result,
    errors: ['precondition_failed'],
  })
  update(
    @SignedIn() account: Account,
    @Body({ schema: settingsPatchSchema }) patch: JsonObject,
    @Conditions() conditions: Preconditions,
  ) {
    return this.settings.update(account, patch, conditions);
  }
}
