import { randomBytes } from 'node:crypto';
import { Injectable, NotFoundException } from '@nestjs/common';
import { Environment } from '@toolway/environment';
import { SettingsService } from '@toolway/settings';
import type { FastifyReply } from 'fastify';
import { ConsoleFiles, HOW_TO_BUILD } from './console-files.ts';
import { fillPage } from './console-page.ts';
import { isHashed, targetOf } from './console-paths.ts';
import { securityHeaders } from './security-headers.ts';

const A_YEAR_MS = 365 * 24 * 3_600_000;

@Injectable()
export class ConsoleService {
  constructor(
    private readonly files: ConsoleFiles,
    private readonly environment: Environment,
    private readonly settings: SettingsService,
  ) {}

  async serve(path: string, reply: FastifyReply): Promise<void> {
    const target = targetOf(path, reply.request.headers);
    if (!target) throw new NotFoundException();
    await (target === 'page' ? this.sendPage(reply) : this.sendAsset(path, reply));
  }

  private async sendAsset(path: string, reply: FastifyReply): Promise<void> {
    const caching = isHashed(path) ? { maxAge: A_YEAR_MS, immutable: true } : {};
    await reply.headers(securityHeaders()).sendFile(path, this.files.folder, caching);
  }

  private async sendPage(reply: FastifyReply): Promise<void> {
    const index = await this.files.readIndex();
    const nonce = randomBytes(16).toString('base64');
    void reply.headers({ ...securityHeaders(nonce), 'cache-control': 'no-store' });
    if (index === undefined) {
      // Plain text, since not every browser shows a problem document.
      await reply.status(404).type('text/plain; charset=utf-8').send(`The console is not built. ${HOW_TO_BUILD}\n`);
      return;
    }
    const { language, detectLanguage } = this.settings.current;
    const { publicPath, publicUrl: url } = this.environment;
    const values = { publicPath, publicUrl: url ? url.origin + publicPath : '', language, detectLanguage, nonce };
    await reply.type('text/html; charset=utf-8').send(fillPage(index, values));
  }
}
