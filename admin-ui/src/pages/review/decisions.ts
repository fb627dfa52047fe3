import { inject, Injectable } from '@angular/core';
import { approveVersions, rejectVersions, type Version } from '../../api';
import { Confirmation } from '../../kit/confirmation';
import { Notices } from '../../kit/notices';
import { texts } from './review.texts';

const MAX_AT_ONCE = 10_000;

async function inBatches(
  versions: readonly Version[],
  decide: (request: { body: { ids: string[] } }) => Promise<unknown>,
) {
  for (let at = 0; at < versions.length; at += MAX_AT_ONCE)
    await decide({ body: { ids: versions.slice(at, at + MAX_AT_ONCE).map(({ id }) => id) } });
}

/** Each is about exactly the wordings given, whatever their servers have said since. */
@Injectable({ providedIn: 'root' })
export class Decisions {
  private readonly notices = inject(Notices);
  private readonly confirmation = inject(Confirmation);

  /** Asks first, unless the admin has it before their eyes. */
  approve(versions: readonly Version[], { isRead = false } = {}): Promise<boolean> {
    const hinted = versions.filter(({ hints }) => hints.length > 0).length;
    const question = {
      heading: texts.approveQuestion(versions.length),
      consequences: [texts.approveEffect, ...(hinted > 0 ? [texts.withHints(hinted)] : [])],
      action: texts.approve,
      isDangerous: false,
    };
    return this.notices.attempt(
      async () => (isRead || (await this.confirmation.ask(question))) && inBatches(versions, approveVersions),
      texts.approved(versions.length),
    );
  }

  reject(versions: readonly Version[]): Promise<boolean> {
    const question = {
      heading: texts.rejectQuestion(versions.length),
      consequences: [texts.rejectEffect],
      action: texts.reject,
    };
    return this.notices.attempt(
      async () => (await this.confirmation.ask(question)) && inBatches(versions, rejectVersions),
      texts.rejected(versions.length),
    );
  }
}
