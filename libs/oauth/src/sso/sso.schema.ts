import { z } from 'zod';

export const signInMethodsSchema = z
  .object({
    passwords: z.boolean(),
    sso: z
      .object({ name: z.string(), redirectUri: z.string().describe('To be registered at the provider.') })
      .nullable(),
  })
  .meta({ id: 'SignInMethods' });

export const ssoStartSchema = z
  .object({
    url: z.string().describe("The provider's page, for the browser to open."),
    attempt: z.string().describe('Keep it in that browser. It finishes this sign-in, for ten minutes.'),
  })
  .meta({ id: 'SsoStart' });

export const ssoAnswerSchema = z
  .object({
    attempt: z.string().max(4096),
    query: z.string().max(16_384).describe('The query of the address to which the provider has sent the browser back.'),
  })
  .meta({ id: 'SsoAnswer' });

export type SignInMethods = z.output<typeof signInMethodsSchema>;
export type SsoStart = z.output<typeof ssoStartSchema>;
export type SsoAnswer = z.output<typeof ssoAnswerSchema>;
