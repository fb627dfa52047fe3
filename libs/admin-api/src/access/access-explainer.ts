import { Injectable } from '@nestjs/common';
import { invalid, NOBODY, unionOf, type Grant, type Principal } from '@toolway/access';
import { mayCall, type Key, type User } from '@toolway/auth';
import { Limiter } from '@toolway/dispatch';
import type { Page } from '@toolway/rest';
import { Supervisor } from '@toolway/supervision';
import { explain, ViewsService, type Entry, type Explanation as Findings, type View } from '@toolway/view';
import { CatalogReader } from '../catalog/catalog-reader.ts';
import { endpointOf } from '../catalog/viewer.ts';
import type { Configuration } from '../editing/configuration.ts';
import { Edits } from '../editing/edits.ts';
import { quoted } from '../editing/names.ts';
import type { ExplainQuery, Explanation, Subject, ViewQuery } from './access.schema.ts';

type Check = Explanation['checks'][number];
type Way = NonNullable<Check['ways']>[number];

interface Holder {
  /** As it would be, were its credential to count. */
  readonly principal: Principal;
  readonly credential: Check;
  readonly key?: Key | undefined;
  readonly user?: User | undefined;
}

/** A call to an instance in one of these fails at once. */
const DOWN = ['stopped', 'failed', 'needs-value', 'needs-sign-in'];

const check = (name: Check['check'], passed: boolean, ifPassed: string, ifNot: string): Check => ({
  check: name,
  passed,
  detail: passed ? ifPassed : ifNot,
});

function holderOf({ roster, keys, users }: Configuration, subject: Subject): Holder {
  if ([subject.key !== undefined, subject.user !== undefined, subject.anonymous].filter(Boolean).length !== 1) {
    throw invalid([{ field: 'key', detail: 'give exactly one of key, user and anonymous=true' }]);
  }
  if (subject.key !== undefined) {
    const key = keys.get(subject.key);
    const state = roster.stateOf(key);
    const why = state === 'owner-disabled' ? "The key's owner is disabled." : `The key is ${state}.`;
    return {
      principal: roster.principalOfKey(key),
      key,
      user: roster.user(key.ownerId),
      credential: check('credential', state === 'active', why, why),
    };
  }
  if (subject.user !== undefined) {
    const user = users.get(subject.user);
    return {
      principal: roster.principalOfUser(user),
      user,
      credential: check('credential', user.enabled, 'The user is enabled.', 'The user is disabled.'),
    };
  }
  const credential = check(
    'credential',
    roster.anonymous !== undefined,
    'Anonymous access is on.',
    'Every client needs a key (setting routing.enableBearerAuth).',
  );
  return { principal: roster.anonymous ?? NOBODY, credential };
}

/** The parts of a grant that take the item in. */
function waysIn(grant: Grant, { groups, servers }: Configuration, { isGrantedBy }: Findings): Way[] {
  const part = (more: Partial<Grant>): boolean => isGrantedBy({ ...unionOf([]), ...more });
  return [
    ...(grant.all ? [{ by: 'all' } as const] : []),
    ...groups
      .namesOf(grant.groupIds.filter((id) => part({ groupIds: [id] })))
      .map((name): Way => ({ by: 'group', name })),
    ...servers
      .namesOf(grant.serverIds.filter((id) => part({ serverIds: [id] })))
      .map((name): Way => ({ by: 'server', name })),
  ];
}

function sentenceOf(who: string, { by, name = '', team }: Way): string {
  if (by === 'admin') return `${who} is an admin.`;
  const what = by === 'all' ? 'everything' : `the ${by} ${quoted(name)}`;
  return `${team === undefined ? who : `Their team ${quoted(team)}`} is granted ${what}.`;
}

function grantChecks({ key, user, principal }: Holder, configuration: Configuration, findings: Findings): Check[] {
  const waysOf = (grant: Grant): Way[] => waysIn(grant, configuration, findings);
  const of = (name: Check['check'], who: string, ways: Way[], ifNot: string): Check => ({
    ...check(name, ways.length > 0, ways.map((way) => sentenceOf(who, way)).join(' '), ifNot),
    ways,
  });
  if (!key && !user) {
    const ifNot = 'The setting routing.anonymousGrant does not take it in.';
    return [of('anonymous-grant', 'Anonymous access', waysOf(principal.grants[0]), ifNot)];
  }
  const checks = key ? [of('key-grant', 'The key', waysOf(key.grant), "The key's grant does not take it in.")] : [];
  if (!user) return checks;
  const who = `The user ${quoted(user.username)}`;
  const ofTeams = configuration.roster
    .teamsOf(user.id)
    .flatMap(({ name: team, grant }) => waysOf(grant).map((way) => ({ ...way, team })));
  const ways: Way[] = user.role === 'admin' ? [{ by: 'admin' }] : [...waysOf(user.grant), ...ofTeams];
  return [...checks, of('user-grant', who, ways, `${who} is not granted it, nor is any of their teams.`)];
}

const BARS = {
  selector: 'does not select it',
  exceptTools: 'leaves it out (exceptTools)',
  readOnly: 'takes only read-only tools',
};

function itemChecks({ server, override, name }: Entry, { isOnEndpoint, member, barredBy, isHeld }: Findings): Check[] {
  const by = member?.rule === undefined ? "The group's member" : `The group's rule ${member.rule + 1}`;
  const itsServer = `Its server ${quoted(server.name)} is`;
  return [
    check('server', server.enabled, `${itsServer} enabled.`, `${itsServer} disabled.`),
    check('item', override?.enabled !== false, 'It is enabled.', 'An override on its server disables it.'),
    ...(isHeld
      ? [check('review', false, '', 'Its definition waits for an admin to approve it, or has been rejected.')]
      : []),
    {
      ...check(
        'endpoint',
        isOnEndpoint,
        member?.rule === undefined ? 'The endpoint has it.' : `${by} takes it in.`,
        barredBy ? `${by} ${BARS[barredBy]}.` : `The endpoint does not have ${quoted(name)}, or not by that name.`,
      ),
      rule: member?.rule,
      barredBy,
    },
  ];
}

/** What a key or a user sees, and why. The answers are the view's own. */
@Injectable()
export class AccessExplainer {
  constructor(
    private readonly edits: Edits,
    private readonly views: ViewsService,
    private readonly catalog: CatalogReader,
    private readonly supervisor: Supervisor,
    private readonly limiter: Limiter,
  ) {}

  view({ key, user, anonymous, ...query }: ViewQuery): Page<object> {
    const { principal, credential } = holderOf(this.edits.current, { key, user, anonymous });
    // Without its user, whose own tools nobody else may see.
    return this.catalog.list(credential.passed ? { ...principal, user: undefined } : NOBODY, query);
  }

  explain({ endpoint: path, kind, name, ...subject }: ExplainQuery): Explanation {
    const { current } = this.edits;
    const holder = holderOf(current, subject);
    const endpoint = endpointOf(this.views, path);
    const findings = explain(this.views.snapshot, endpoint, holder.principal, kind, name);
    const [entry, other] = findings.meanings;
    const names = findings.meanings.map((one) => one.name).join(', ');
    const checks = [
      holder.credential,
      check(
        'name',
        entry !== undefined && !other,
        `It names ${names}.`,
        other ? `Several servers have it. Use a full name: ${names}.` : 'No server has it.',
      ),
    ];
    if (entry && !other) checks.push(...itemChecks(entry, findings), ...grantChecks(holder, current, findings));
    if (holder.user) {
      const { role } = holder.user;
      checks.push(check('role', mayCall(holder.user), `The role ${role} may call.`, `The role ${role} may not call.`));
    }
    if (entry && findings.isAllowed) {
      const view = this.views.of(endpoint, holder.principal);
      const excess = this.limiter.excessOf(holder.principal, entry.server);
      checks.push(
        check('limit', !excess, 'No limit is reached.', excess?.message ?? ''),
        this.instanceCheck(entry, view.instanceFilter(entry.server, entry)),
      );
    }
    const failed = checks.find(({ passed }) => !passed);
    return { allowed: findings.isAllowed && !failed, reason: failed?.detail ?? 'Every check passes.', checks };
  }

  private instanceCheck({ server }: Entry, allows: ReturnType<View['instanceFilter']>): Check {
    const instances = (this.supervisor.poolOf(server.id)?.instances ?? []).filter(
      ({ plan }) => plan.enabled && (allows?.(plan.tags) ?? true),
    );
    const states = instances.map(({ plan, state }) => `${quoted(plan.id)} is ${state}`).join(', ');
    return {
      check: 'instance',
      passed: instances.some(({ state }) => !DOWN.includes(state)),
      detail: states
        ? `Of the instances that it may use, ${states}.`
        : 'No enabled instance has the tags that its groups ask for.',
    };
  }
}
