import { Component, computed, signal } from '@angular/core';
import { FormGroup } from '@angular/forms';
import { MatButton } from '@angular/material/button';
import { RouterLink } from '@angular/router';
import { createKey, getKey, listCalls, listClients, listServers, type Key } from '../../api';
import { format } from '../../core/format';
import { load } from '../../core/load';
import { urlState } from '../../core/url-state';
import { Callout } from '../../kit/callout';
import { Code } from '../../kit/code';
import { FailureNote } from '../../kit/failure-note';
import { control, required } from '../../kit/forms/controls';
import { Field } from '../../kit/forms/field';
import { Submission } from '../../kit/forms/submission';
import { Icon } from '../../kit/icon';
import { KeyPick } from '../../kit/key-pick';
import { KeyUsage } from '../../kit/key-usage';
import { LoadState } from '../../kit/load-state';
import { Outcome } from '../../kit/outcome';
import { PageHeader } from '../../kit/page-header';
import { ServerStateBadge } from '../../kit/server-state';
import { texts } from './start.texts';
import { Step } from './step';

@Component({
  selector: 'tw-start-page',
  imports: [
    Callout,
    Code,
    FailureNote,
    Field,
    Icon,
    KeyPick,
    KeyUsage,
    LoadState,
    MatButton,
    Outcome,
    PageHeader,
    RouterLink,
    ServerStateBadge,
    Step,
  ],
  templateUrl: 'start-page.html',
  host: { class: 'stack narrow' },
  styles: 'tw-field, tw-key-pick { display: block; max-width: 320px }',
})
export default class StartPage {
  protected readonly t = texts;
  protected readonly format = format;
  protected readonly submission = new Submission();
  protected readonly form = new FormGroup({ name: control('my-client', required) });
  protected readonly url = urlState('key');
  /** With its token, which is given only once. */
  private readonly made = signal<Key | undefined>(undefined);
  private readonly chosen = load((stop) => {
    const ref = this.url.get('key');
    return ref === undefined ? undefined : getKey({ path: { ref }, signal: stop });
  });
  protected readonly key = computed(() => this.made() ?? this.chosen.value());

  protected readonly servers = load(
    (stop) => listServers({ query: { limit: 5, sort: 'state' }, signal: stop }),
    'change',
    'server',
  );
  protected readonly hasServer = computed(
    () => this.servers.value()?.items.some(({ status }) => ['ready', 'idle'].includes(status.state)) ?? false,
  );

  protected readonly clients = load((stop) => {
    const key = this.key();
    return key && listClients({ query: { key: key.id, limit: 1 }, signal: stop });
  }, 'status');

  protected readonly calls = load((stop) => {
    const key = this.key();
    return key && listCalls({ query: { key: key.id, limit: 1 }, signal: stop });
  }, 'calls');

  protected makeKey(): Promise<void> {
    return this.submission.submit(this.form, async () => {
      const made = await createKey({ body: { name: this.form.controls.name.value.trim(), grant: { all: true } } });
      this.made.set(made);
      this.url.set({ key: made.id });
    });
  }
}
