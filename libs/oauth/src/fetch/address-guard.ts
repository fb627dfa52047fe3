import type { LookupAddress } from 'node:dns';
import { isIP } from 'node:net';
import { Injectable } from '@nestjs/common';
import { Networks } from '@toolway/auth';
import { OutboundHttp } from '@toolway/environment';
import { SettingsService } from '@toolway/settings';
import { isPublicAddress } from './public-address.ts';
import { Resolver } from './resolver.ts';

/** Keeps an address that a stranger has named from leading the hub into its own network. */
@Injectable()
export class AddressGuard {
  constructor(
    private readonly resolver: Resolver,
    private readonly http: OutboundHttp,
    private readonly settings: SettingsService,
  ) {}

  /** Where the host may be reached. Nothing for a name that only the proxy can look up. */
  async addressesOf(url: URL): Promise<LookupAddress[] | undefined> {
    const host = url.hostname.replace(/^\[|]$/g, '');
    const family = isIP(host);
    const addresses = family
      ? [{ address: host, family }]
      : await this.resolver.addressesOf(host).catch((error: unknown) => {
          if (!this.http.isProxied(url)) throw error;
          return undefined;
        });
    const allowed = new Networks(this.settings.current['oauth.privateNetworks']);
    const barred = addresses?.find(({ address }) => !isPublicAddress(address) && !allowed.has(address));
    if (!barred) return addresses;
    throw new Error(`${barred.address} is a private address, and outside the setting oauth.privateNetworks`);
  }
}
