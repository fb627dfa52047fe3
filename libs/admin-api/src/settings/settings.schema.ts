import { patchOf } from '@toolway/rest';
import { DEFAULT_SETTINGS, settingsSchema } from '@toolway/settings';
import { z } from 'zod';
import { grantFormSchema } from '../editing/grant-form.ts';
import { stampShape } from '../editing/schemas.ts';

export const settingsFormSchema = z.object({
  ...settingsSchema.shape,
  'routing.anonymousGrant': grantFormSchema.prefault({ all: true }),
});

/** A variable may hold what a setting may not, and what was read can be sent back. */
const inForceSchema = settingsFormSchema.extend({
  'smartRouting.openaiApiBaseUrl': z.string().default(''),
  'smartRouting.openaiApiEmbeddingModel': z.string().default(DEFAULT_SETTINGS['smartRouting.openaiApiEmbeddingModel']),
  'logging.level': z
    .enum([...settingsSchema.shape['logging.level'].unwrap().options, 'silent'])
    .default(DEFAULT_SETTINGS['logging.level'])
    .describe('Only `TOOLWAY_LOG_LEVEL` can make it `silent`.'),
});
export const settingsPatchSchema = patchOf(inForceSchema).meta({ id: 'SettingsPatch' });
export const shownSettingsSchema = inForceSchema.extend({ etag: stampShape.etag }).meta({ id: 'Settings' });
export const settingSourcesSchema = z
  .object({
    locked: z.record(z.string(), z.string()).describe('By setting, the name of the variable that overrides it.'),
    inFile: z
      .array(settingsFormSchema.keyof())
      .describe('Those that the config file sets. When one changes there, it overwrites an edit.'),
    defaults: settingsFormSchema,
  })
  .meta({ id: 'SettingSources' });

export type SettingSources = z.output<typeof settingSourcesSchema>;
export type SettingsForm = z.output<typeof settingsFormSchema>;
export type ShownSettings = z.output<typeof shownSettingsSchema>;
