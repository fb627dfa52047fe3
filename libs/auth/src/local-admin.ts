import type { Socket } from 'node:net';
import { GRANT_ALL, permissionsOf, principalOf, type Account } from '@toolway/access';

const ID = 'local';
const NAME = 'local admin';

const connections = new WeakSet<Socket>();

/** For connections to the owner-only socket. It goes by the connection itself, so no header or address can claim it. */
export const admitAsLocalAdmin = (socket: Socket): void => void connections.add(socket);

export const isFromLocalAdmin = ({ socket }: { socket: Socket }): boolean => connections.has(socket);

/** Whoever may open the hub's data directory. It is no stored user, so no lost password or deletion locks it out. */
export const LOCAL_PRINCIPAL = principalOf({
  kind: 'local',
  id: ID,
  name: NAME,
  user: { id: ID, username: NAME, isAdmin: true },
  grants: [GRANT_ALL],
});

export const LOCAL_ACCOUNT: Account = {
  userId: ID,
  username: NAME,
  role: 'admin',
  permissions: permissionsOf('admin'),
  signInId: undefined,
  actor: { kind: 'local', name: NAME },
  principal: LOCAL_PRINCIPAL,
  isCurrent: () => Promise.resolve(true),
};
