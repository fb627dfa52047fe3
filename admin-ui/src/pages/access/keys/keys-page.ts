import { afterNextRender, Component, inject } from '@angular/core';
import { MatButton } from '@angular/material/button';
import { listKeys, type Key } from '../../../api';
import { paged } from '../../../core/paged';
import { Session } from '../../../core/session';
import { urlState } from '../../../core/url-state';
import { Ago } from '../../../kit/ago';
import { Badge, type Tone } from '../../../kit/badge';
import { Empty } from '../../../kit/empty';
import { Filter } from '../../../kit/filter';
import { optionsOf } from '../../../kit/forms/select';
import { Icon } from '../../../kit/icon';
import { List } from '../../../kit/list';
import { PageHeader } from '../../../kit/page-header';
import { RowMenu } from '../../../kit/row-menu';
import { Search } from '../../../kit/search';
import { Table } from '../../../kit/table';
import { accessTexts } from '../access.texts';
import { GrantSummary } from '../grant-summary';
import { KeyCommands } from './key-commands';
import { texts } from './keys.texts';

const TONES: Record<Key['state'], Tone> = {
  active: 'good',
  disabled: 'neutral',
  expired: 'warn',
  'owner-disabled': 'neutral',
};
const STATES = Object.keys(TONES) as Key['state'][];

@Component({
  selector: 'tw-keys-page',
  imports: [Ago, Badge, Empty, Filter, GrantSummary, Icon, List, MatButton, PageHeader, RowMenu, Search, Table],
  templateUrl: 'keys-page.html',
  host: { class: 'stack' },
})
export default class KeysPage {
  protected readonly t = texts;
  protected readonly a = accessTexts;
  protected readonly tones = TONES;
  protected readonly optionsOf = optionsOf;
  protected readonly session = inject(Session);
  protected readonly commands = inject(KeyCommands);
  protected readonly url = urlState('q', 'state');

  protected readonly keys = paged(
    (page, signal) =>
      listKeys({ query: { ...page, q: this.url.get('q'), state: this.url.oneOf('state', STATES) }, signal }),
    'change',
    'tick',
  );

  constructor() {
    const errand = urlState('forGroup');
    afterNextRender(() => {
      const group = errand.get('forGroup');
      if (!group || !this.session.can('use')) return;
      errand.clear();
      void this.commands.create(group);
    });
  }
}
