import { patchOf } from '@toolway/rest';
import { settingsSchema } from '@toolway/settings';
import { z } from 'zod';
import { grantFormSchema } from '../editing/grant-form.ts';
import { stampShape } from '../editing/schemas.ts';

export const settingsFormSchema = z.object({
  ...settingsSchema.shape,
  'routing.anonymousGrant': grantFormSchema.prefault({ all: true }),
});
export const settingsPatchSchema = patchOf(settingsFormSchema).meta({ id: 'SettingsPatch' });
export const shownSettingsSchema = settingsFormSchema.extend({ etag: stampShape.etag }).meta({ id: 'Settings' });

export type SettingsForm = z.output<typeof settingsFormSchema>;
export type ShownSettings = z.output<typeof shownSettingsSchema>;
