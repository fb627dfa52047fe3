import { Component } from '@angular/core';
import { exportAudit, listAudit } from '../../api';
import { format } from '../../core/format';
import { paged } from '../../core/paged';
import { urlState } from '../../core/url-state';
import { Badge } from '../../kit/badge';
import { Badges } from '../../kit/badges';
import { Empty } from '../../kit/empty';
import { Filter } from '../../kit/filter';
import { optionsOf } from '../../kit/forms/select';
import { List } from '../../kit/list';
import { PageHeader } from '../../kit/page-header';
import { Pick } from '../../kit/pick';
import { Search } from '../../kit/search';
import { suggest } from '../../kit/suggestions';
import { Table } from '../../kit/table';
import { texts } from './activity.texts';
import { actionLabel, actionTexts } from './audit-actions';
import { AuditDialog } from './audit-dialog';
import { LogActions, type ExportFormat } from './log-actions';
import { rowOpener } from './open-row';
import { PeriodFilter, rangeOf } from './period-filter';

@Component({
  selector: 'tw-audit-page',
  imports: [Badge, Badges, Empty, Filter, List, LogActions, PageHeader, PeriodFilter, Pick, Search, Table],
  templateUrl: 'audit-page.html',
  host: { class: 'stack' },
})
export default class AuditPage {
  protected readonly t = texts;
  protected readonly format = format;
  protected readonly suggest = suggest;
  protected readonly optionsOf = optionsOf;
  protected readonly actionTexts = actionTexts;
  protected readonly actionLabel = actionLabel;
  protected readonly url = urlState('q', 'period', 'from', 'to', 'action', 'actor');
  protected readonly entries = paged((page, signal) => listAudit({ query: { ...page, ...this.filters() }, signal }));
  protected readonly open = rowOpener(AuditDialog, 760);
  protected readonly read = (as: ExportFormat) =>
    exportAudit({ query: { ...this.filters(), format: as }, parseAs: 'blob' });

  private filters() {
    return { ...rangeOf(this.url), q: this.url.get('q'), action: this.url.get('action'), actor: this.url.get('actor') };
  }
}
