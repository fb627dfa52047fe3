import { computed, inject } from '@angular/core';
import { toSignal } from '@angular/core/rxjs-interop';
import { ActivatedRoute, Router } from '@angular/router';

export interface UrlState<Name extends string> {
  /** Nothing, if it is absent or empty. */
  get(name: Name): string | undefined;
  /** Nothing, if it is none of these. */
  oneOf<Value extends string>(name: Name, values: readonly Value[]): Value | undefined;
  set(values: Partial<Record<Name, string | undefined>>): void;
  isSet(): boolean;
  clear(): void;
}

/** Query parameters as signals, so that filters survive a reload and can be shared. Needs an injection context. */
export function urlState<Name extends string>(...names: Name[]): UrlState<Name> {
  const router = inject(Router);
  const parameters = toSignal(inject(ActivatedRoute).queryParamMap, { requireSync: true });
  const signals = new Map(names.map((name) => [name, computed(() => parameters().get(name) || undefined)]));
  const get = (name: Name) => signals.get(name)?.();

  function assign(entries: (readonly [string, unknown])[]): void {
    const queryParams = Object.fromEntries(entries.map(([name, value]) => [name, value || undefined]));
    void router.navigate([], { queryParams, queryParamsHandling: 'merge', replaceUrl: true });
  }

  return {
    get,
    oneOf: (name, values) => values.find((value) => value === get(name)),
    set: (values) => assign(Object.entries(values)),
    isSet: () => names.some(get),
    clear: () => assign(names.map((name) => [name, undefined])),
  };
}
