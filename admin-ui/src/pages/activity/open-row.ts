import { effect, inject, untracked, type Type } from '@angular/core';
import { MatDialog } from '@angular/material/dialog';
import { Router } from '@angular/router';
import { Failure } from '../../core/failure';
import { allPages, type Page, type PageQuery } from '../../core/load';
import { momentOf } from '../../core/local-time';
import { urlState } from '../../core/url-state';

/** Where a row is in its log. */
export interface RowAddress {
  id: string;
  at: string;
}

/** No route reads one row of a log, so it is looked for among those of its millisecond. */
export async function readRow<Row extends RowAddress>(
  { id, at }: RowAddress,
  list: (query: PageQuery & { from: string; to: string }) => Promise<Page<Row>>,
): Promise<Row> {
  const period = { from: at, to: new Date(Date.parse(at) + 1).toISOString() };
  const row = (await allPages((page) => list({ ...page, ...period }))).find((one) => one.id === id);
  if (!row) throw new Failure('not_found');
  return row;
}

/** Shows the row that the address names in a dialog, and gives what opens one. Needs an injection context. */
export function rowOpener(content: Type<{ data: RowAddress }>, width: number): (row: RowAddress) => void {
  const [router, dialogs, url] = [inject(Router), inject(MatDialog), urlState('id', 'at')];

  function address({ id, at }: Partial<RowAddress>): void {
    // The state has the list's page.
    const state = history.state as Record<string, unknown>;
    void router.navigate([], { queryParams: { id, at }, queryParamsHandling: 'merge', replaceUrl: true, state });
  }

  effect((onCleanup) => {
    const [id, at] = [url.get('id'), momentOf(url.get('at'))];
    if (!id || !at) return;
    const dialog = untracked(() =>
      dialogs.open(content, { data: { id, at }, width: `${width}px`, closeOnNavigation: false }),
    );
    const dismissal = dialog.beforeClosed().subscribe(() => address({}));
    onCleanup(() => {
      dismissal.unsubscribe();
      dialog.close();
    });
  });
  return address;
}
