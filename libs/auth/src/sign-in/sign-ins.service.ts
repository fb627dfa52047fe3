import { Injectable } from '@nestjs/common';
import { HubError, invalid, type Account } from '@toolway/access';
import { AuditTrail, ChangesService } from '@toolway/changes';
import { SettingsService } from '@toolway/settings';
import { DataSource, LessThan, MoreThan } from 'typeorm';
import { LastUses } from '../last-uses.ts';
import { Passwords } from '../passwords.ts';
import { Refusal } from '../refusals.ts';
import { RosterService } from '../roster.service.ts';
import { hashToken, newToken } from '../tokens.ts';
import type { User } from '../user.schema.ts';
import { UsersService } from '../users.service.ts';
import { Jwts } from './jwt.ts';
import { SignInEntity } from './sign-in.entity.ts';
import type { Credentials, PasswordChange, SignIn } from './sign-in.schema.ts';
import { Throttle } from './throttle.ts';

/** The password may have been changed, or the user disabled, while it was being checked. */
const OPEN = `
  INSERT INTO sign_ins SELECT $1, $2, id, $3 FROM users
  WHERE id = $4 AND password_hash IS NOT DISTINCT FROM $5 AND enabled FOR SHARE RETURNING 1`;

const wrongCredentials = (): HubError =>
  new HubError(
    'sign_in_refused',
    "The name or the password is wrong. On the hub's machine, `toolway users reset-password` sets a new one.",
  );

@Injectable()
export class SignInsService {
  constructor(
    private readonly dataSource: DataSource,
    private readonly changes: ChangesService,
    private readonly roster: RosterService,
    private readonly users: UsersService,
    private readonly passwords: Passwords,
    private readonly throttle: Throttle,
    private readonly jwts: Jwts,
    private readonly lastUses: LastUses,
    private readonly trail: AuditTrail,
    private readonly settings: SettingsService,
  ) {}

  /** They can be off only while there is another way in. */
  get takesPasswords(): boolean {
    return this.settings.current['signIn.passwords'] || !this.settings.current['sso.enabled'];
  }

  async signIn({ username, password }: Credentials, source: string | undefined): Promise<SignIn> {
    const user = this.roster.current.users.find((one) => one.username === username);
    if (!(await this.check(username, user, password, source)) || !user) throw wrongCredentials();
    return this.admit(user, source, { method: 'password' });
  }

  /** Opens a sign-in for a user who has proved who they are. `how` is for the audit. */
  async admit(
    user: User,
    source: string | undefined,
    how: { method: 'password' | 'sso'; groups?: string[] },
  ): Promise<SignIn> {
    const signIn = await this.open(user);
    const facts = { action: 'sign-in.open', targetId: user.id, targetName: user.username, after: how };
    await this.trail.note({ kind: 'user', name: user.username, source }, facts);
    this.lastUses.note(user.id);
    return signIn;
  }

  /** With the ways in which its user can sign in. */
  describe(account: Account): Account & Pick<User, 'identity'> & { hasPassword: boolean } {
    const user = this.roster.current.user(account.userId);
    return { ...account, hasPassword: Boolean(user?.passwordHash), identity: user?.identity ?? null };
  }

  async refresh(refreshToken: string): Promise<SignIn> {
    const [id = ''] = refreshToken.split('.');
    const next = `${id}.${newToken('')}`;
    const where = { idHash: hashToken(id), refreshHash: hashToken(refreshToken), expiresAt: MoreThan(new Date()) };
    const signIn = await this.dataSource.manager.findOneBy(SignInEntity, where);
    const { affected } = await this.dataSource.manager.update(SignInEntity, where, { refreshHash: hashToken(next) });
    if (signIn && affected) return this.issue(signIn, id, next);
    throw new Refusal('token_refused', 'The refresh token has been used, or its sign-in has ended. Sign in again.');
  }

  async signOut({ signInId, actor, userId, username }: Account): Promise<void> {
    if (signInId === undefined) throw new HubError('wrong_state', 'An API token has no sign-in. Delete it instead.');
    await this.dataSource.manager.delete(SignInEntity, { idHash: hashToken(signInId) });
    await this.trail.note(actor, { action: 'sign-in.close', targetId: userId, targetName: username });
  }

  /** Ends all the user's sign-ins, and opens a new one. */
  async changePassword({ userId, username, actor }: Account, given: PasswordChange): Promise<SignIn> {
    const known = this.roster.current.user(userId);
    const wrong = invalid([{ field: 'currentPassword', detail: 'is wrong' }]);
    if (!(await this.check(username, known, given.currentPassword, actor.source))) throw wrong;
    const passwordHash = await this.passwords.hash(given.newPassword);
    await this.changes.write(actor, async (change) => {
      const user = (await this.users.list(change.manager)).find(({ id }) => id === userId);
      if (!user || user.passwordHash !== known?.passwordHash) throw wrong;
      await this.users.save(change, [{ ...user, passwordHash }]);
    });
    return this.open({ id: userId, passwordHash });
  }

  isOpen(id: string, userId: string): Promise<boolean> {
    const where = { idHash: hashToken(id), userId, expiresAt: MoreThan(new Date()) };
    return this.dataSource.manager.existsBy(SignInEntity, where);
  }

  private async check(name: string, user: User | undefined, password: string, source?: string): Promise<boolean> {
    if (!this.takesPasswords) {
      const remedy = "On the hub's machine, `toolway settings set signIn.passwords true` turns them on.";
      throw new HubError('route_disabled', `Passwords are turned off. Use single sign-on. ${remedy}`);
    }
    // A name that is no user's may be a password in the wrong field.
    const facts = { action: 'sign-in.refuse', targetId: user?.id ?? null, targetName: user?.username ?? '' };
    const refuse = (code: string): void =>
      this.trail.noteRefusal({ kind: 'anonymous', name: 'anonymous', source }, { ...facts, after: { code } });
    const hash = user?.enabled ? user.passwordHash : null;
    try {
      const isRight = await this.throttle.attempt(name, source, () => this.passwords.matches(password, hash));
      if (!isRight) refuse('sign_in_refused');
      return isRight;
    } catch (error) {
      if (error instanceof HubError) refuse(error.code);
      throw error;
    }
  }

  private async open({ id: userId, passwordHash }: Pick<User, 'id' | 'passwordHash'>): Promise<SignIn> {
    const id = newToken('');
    const refreshToken = `${id}.${newToken('')}`;
    const expiresAt = new Date(Date.now() + this.settings.current['signIn.lifetimeMs']);
    const values = [hashToken(id), hashToken(refreshToken), expiresAt, userId, passwordHash];
    if ((await this.dataSource.query<unknown[]>(OPEN, values)).length === 0) throw wrongCredentials();
    await this.dataSource.manager.delete(SignInEntity, { expiresAt: LessThan(new Date()) });
    return this.issue({ userId, expiresAt }, id, refreshToken);
  }

  private issue(signIn: Pick<SignInEntity, 'userId' | 'expiresAt'>, id: string, refreshToken: string): SignIn {
    const end = Math.min(Date.now() + this.settings.current['signIn.tokenLifetimeMs'], signIn.expiresAt.getTime());
    const exp = Math.ceil(end / 1000);
    return {
      token: this.jwts.sign({ sub: signIn.userId, sid: id, exp }),
      expiresAt: new Date(exp * 1000).toISOString(),
      refreshToken,
      refreshExpiresAt: signIn.expiresAt.toISOString(),
    };
  }
}
