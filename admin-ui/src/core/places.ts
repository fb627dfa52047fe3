import { inject, Injectable } from '@angular/core';
import { NavigationEnd, Router, type Params, type UrlTree } from '@angular/router';

const pathOf = (url: string): string => url.replace(/[?#].*/, '');

/** The filters with which each page was seen last, so that a way back to a list finds it as it was left. */
@Injectable({ providedIn: 'root' })
export class Places {
  private readonly router = inject(Router);
  private readonly queries = new Map<string, Params>();

  constructor() {
    this.note();
    this.router.events.subscribe((event) => event instanceof NavigationEnd && this.note());
  }

  asLeft(path: string): UrlTree {
    return this.router.createUrlTree([path], { queryParams: this.queries.get(path) });
  }

  private note(): void {
    const { url } = this.router;
    this.queries.set(pathOf(url), this.router.parseUrl(url).queryParams);
  }
}
