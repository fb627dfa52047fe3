import { AuditTrail } from '@toolway/changes';

/** The latest audit entries of one action, newest first, with the refusals that were still being counted. */
export async function audited(hub, action: string) {
  await hub.app.get(AuditTrail).flush();
  return hub.admin.items(`audit?action=${action}`);
}

export const causesAudited = async (hub, action: string) =>
  (await audited(hub, action)).map(({ after }) => after?.cause);
