import { refreshSignIn, type SignIn } from '../api';
import { client } from '../api/client.gen';
import { Failure } from './failure';
import { readSignIn, SIGN_IN_KEY, storeSignIn } from './stored-sign-in';

/** A token is renewed before it runs out, since the audit records each refusal. */
const EXPIRY_MARGIN_MS = 5000;
const OPEN_ROUTES = /\/auth\/(login|refresh|methods|sso\/(start|finish))$/;

let renewal: Promise<void> | undefined;

async function send(request: Request, signIn?: SignIn): Promise<Response> {
  if (signIn) request.headers.set('authorization', `Bearer ${signIn.token}`);
  const response = await fetch(request).catch(() => {
    throw new Failure('unreachable');
  });
  if (!response.ok) throw await Failure.ofResponse(response);
  return response;
}

const isRefused = (error: unknown): boolean => Failure.of(error).code === 'token_refused';

async function exchange({ refreshToken }: SignIn): Promise<void> {
  const isCurrent = (): boolean => readSignIn()?.refreshToken === refreshToken;
  if (!isCurrent()) return;
  try {
    storeSignIn(await refreshSignIn({ body: { refreshToken } }));
  } catch (error) {
    if (!isRefused(error)) throw error;
    if (isCurrent()) storeSignIn(null);
  }
}

function required(signIn: SignIn | null): SignIn {
  if (!signIn) throw new Failure('token_refused');
  return signIn;
}

/** A refresh token counts once, so requests and tabs take turns. Browsers lend locks to secure origins only. */
async function renew(stale: SignIn): Promise<SignIn> {
  renewal ??= (isSecureContext ? navigator.locks.request(SIGN_IN_KEY, () => exchange(stale)) : exchange(stale)).finally(
    () => (renewal = undefined),
  );
  await renewal;
  return required(readSignIn());
}

async function sendSignedIn(request: Request): Promise<Response> {
  if (OPEN_ROUTES.test(request.url)) return send(request);
  const stored = required(readSignIn());
  const signIn = Date.parse(stored.expiresAt) - Date.now() < EXPIRY_MARGIN_MS ? await renew(stored) : stored;
  try {
    return await send(request.clone(), signIn);
  } catch (error) {
    if (!isRefused(error)) throw error;
    return send(request, await renew(signIn));
  }
}

/** From here on, each function of the generated client signs its request, and rejects with a `Failure`. */
export function connectClient(): void {
  client.setConfig({ baseUrl: document.baseURI, fetch: (input, init) => sendSignedIn(new Request(input, init)) });
}
