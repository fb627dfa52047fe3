/** Below the hub's address, the page that a client opens for its user. Nobody redeems its code. */
export function authorizationPath(clientId: string, redirectUri: string, resource?: string): string {
  const query = {
    client_id: clientId,
    redirect_uri: redirectUri,
    response_type: 'code',
    code_challenge: 'c'.repeat(43),
    code_challenge_method: 'S256',
    ...(resource && { resource }),
  };
  return `/oauth/authorize?${new URLSearchParams(query)}`;
}
