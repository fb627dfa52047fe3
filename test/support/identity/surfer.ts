/** As much of a browser as OAuth's redirects need: it keeps cookies, and signs in at the test provider. */
export function newSurfer() {
  const cookies = new Map<string, string>();

  async function request(url: string | URL, init: RequestInit = {}) {
    const cookie = [...cookies].map((pair) => pair.join('=')).join('; ');
    const response = await fetch(url, { ...init, redirect: 'manual', headers: { ...init.headers, cookie } });
    for (const line of response.headers.getSetCookie()) {
      const [, name = '', value] = /^([^=]+)=([^;]*)/.exec(line) ?? [];
      if (value) cookies.set(name, value);
      else cookies.delete(name);
    }
    return response;
  }

  /** Follows redirects, as `account` wherever it is asked, up to an address that matches, which it does not open. */
  async function follow(start: string | URL, until: RegExp, account = ''): Promise<URL> {
    for (let url = new URL(start); ;) {
      if (until.test(url.origin + url.pathname)) return url;
      const isLogin = url.pathname.startsWith('/interaction/');
      const response = await request(url, isLogin ? { method: 'POST', body: new URLSearchParams({ account }) } : {});
      const [location, body] = [response.headers.get('location'), await response.text()];
      if (!location) throw new Error(`${url.pathname} answered ${response.status}: ${body}`);
      url = new URL(location, url);
    }
  }

  return { request, follow };
}
