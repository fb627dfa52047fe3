import { Injectable } from '@nestjs/common';
import { HubError, type Actor } from '@toolway/access';
import { SourceLimit, sourceOf } from '@toolway/auth';
import { Environment } from '@toolway/environment';
import { SettingsService } from '@toolway/settings';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { PAGE_HEADERS, plainPage } from '../plain-page.ts';
import { CALLBACK_PATH, CodeFlow } from './code-flow.ts';
import { clientMetadataFor } from './registrations.ts';

const CALLBACKS_PER_MINUTE = 300;

/** What the authorization servers of servers, and the browsers that come from them, ask of the hub. */
@Injectable()
export class CallbackService {
  private readonly limit = new SourceLimit(CALLBACKS_PER_MINUTE);

  constructor(
    private readonly flow: CodeFlow,
    private readonly settings: SettingsService,
    private readonly environment: Environment,
  ) {}

  async answer(request: FastifyRequest, reply: FastifyReply): Promise<void> {
    const query = new URLSearchParams(request.url.replace(/^[^?]*/, ''));
    const actor: Actor = { kind: 'anonymous', name: 'anonymous', source: sourceOf(request) };
    reply.headers(PAGE_HEADERS);
    try {
      await this.limit.count(actor.source);
      const { userId, returnPath } = await this.flow.attemptOf(query, actor);
      const returnUrl = returnPath && this.environment.addressFor(request) + returnPath;
      // The console knows who is signed in in this browser. A fragment stays out of every log.
      if (userId !== null) return await reply.redirect(`${returnUrl ?? ''}#${query.toString()}`, 303);
      const { name } = await this.flow.finish(query, actor, null);
      if (returnUrl) await reply.redirect(returnUrl, 303);
      else await reply.send(plainPage('Connected', `Toolway has signed in to "${name}". You can close this page.`));
    } catch (error) {
      if (!(error instanceof HubError)) throw error;
      await reply.status(error.status).send(plainPage('Not connected', error.message));
    }
  }

  clientDocument(request: FastifyRequest): object {
    const id = this.settings.current['oauth.clientMetadataUrl'];
    if (!id)
      throw new HubError('not_found', 'This hub has no client metadata document (setting oauth.clientMetadataUrl).');
    return {
      client_id: id,
      ...clientMetadataFor(this.environment.addressFor(request) + CALLBACK_PATH),
      token_endpoint_auth_method: 'none',
    };
  }
}
