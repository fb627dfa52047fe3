import { Component, computed, inject } from '@angular/core';
import { takeUntilDestroyed } from '@angular/core/rxjs-interop';
import { FormGroup, Validators } from '@angular/forms';
import { debounceTime, filter } from 'rxjs';
import { checkFit, listSnippets } from '../../../api';
import { load } from '../../../core/load';
import { Session } from '../../../core/session';
import { urlState } from '../../../core/url-state';
import { endpointLabel, endpointPath } from '../../../kit/endpoint-label';
import { EndpointPick } from '../../../kit/endpoint-pick';
import { Filter } from '../../../kit/filter';
import { control, numberControl } from '../../../kit/forms/controls';
import { Field } from '../../../kit/forms/field';
import { optionsOf } from '../../../kit/forms/select';
import { lastClient } from '../../../kit/last-client';
import { LoadState } from '../../../kit/load-state';
import { PageHeader } from '../../../kit/page-header';
import { Segments } from '../../../kit/segments';
import { FitReport } from './fit-report';
import { texts } from './fit.texts';
import { LookalikeList } from './lookalike-list';
import { UnusedList } from './unused-list';

const PAUSE_MS = 300;

@Component({
  selector: 'tw-fit-page',
  imports: [EndpointPick, Field, Filter, FitReport, LoadState, LookalikeList, PageHeader, Segments, UnusedList],
  template: `
    <tw-page-header [heading]="t.willItFit" [lead]="t.lead" [back]="{ link: '/endpoints', label: t.endpoints }" />
    <section class="card stack">
      <div class="columns">
        <tw-endpoint-pick [path]="path()" (pathChange)="url.set({ endpoint: labelOf($event) })" />
        <div>
          <span class="label">{{ t.client }}</span>
          <tw-filter
            [label]="t.client"
            [options]="options()"
            [isOptional]="false"
            [value]="client()?.client"
            (valueChange)="choose($event)"
          />
        </div>
        <tw-field placeholder="toolway" [label]="t.serverName" [control]="form.controls.name" />
        <tw-field type="number" placeholder="20000" [label]="t.maxTokens" [control]="form.controls.tokens" />
      </div>
      <tw-segments
        [label]="t.mode"
        [options]="optionsOf(t.ways)"
        [value]="url.get('smart') ? 'smart' : 'own'"
        (valueChange)="url.set({ smart: $event === 'smart' ? 'true' : undefined })"
      />
    </section>
    <tw-load-state [of]="clients.value() ? fit : clients" />
    @if (fit.value(); as found) {
      <tw-fit-report [fit]="found" [client]="found.client" />
    }
    @if (session.can('observe') && !clients.failure()) {
      @let list = url.oneOf('list', ['unused']) ?? 'lookalikes';
      <tw-segments
        class="lists"
        [label]="t.show"
        [options]="optionsOf(t.lists)"
        [value]="list"
        (valueChange)="url.set({ list: $event })"
      />
      @if (list === 'unused') {
        <tw-unused-list [endpoint]="path()" />
      } @else {
        <tw-lookalike-list [endpoint]="path()" />
      }
    }
  `,
  host: { class: 'stack' },
  styles: '.columns { --column: 200px } .lists { margin-top: 12px }',
})
export default class FitPage {
  protected readonly t = texts;
  protected readonly optionsOf = optionsOf;
  protected readonly labelOf = endpointLabel;
  protected readonly session = inject(Session);
  protected readonly url = urlState('endpoint', 'client', 'smart', 'name', 'tokens', 'list');
  protected readonly path = computed(() => endpointPath(this.url.get('endpoint')) ?? '');
  private readonly maxTokens = computed(() => Math.round(Number(this.url.get('tokens'))) || undefined);
  protected readonly form = new FormGroup({
    name: control(this.url.get('name') ?? ''),
    tokens: numberControl(this.maxTokens(), Validators.min(1)),
  });

  protected readonly clients = load(
    async (signal) => (await listSnippets({ query: { endpoint: this.path() }, signal })).items,
  );
  protected readonly options = computed(
    () => this.clients.value()?.map(({ client, name }) => ({ value: client, label: name })) ?? [],
  );
  protected readonly client = computed(() => {
    const [all, wanted] = [this.clients.value(), this.url.get('client') ?? lastClient.read()];
    return all?.find(({ client }) => client === wanted) ?? all?.[0];
  });

  protected readonly fit = load(
    async (signal) => {
      const chosen = this.client();
      if (!chosen) return undefined;
      const endpoint = [this.url.get('smart') && '$smart', this.path()].filter(Boolean).join('/');
      const query = { endpoint, client: chosen.client, serverName: this.url.get('name'), maxTokens: this.maxTokens() };
      return { ...(await checkFit({ query, signal })), client: chosen.name };
    },
    'change',
    'server',
  );

  constructor() {
    this.form.valueChanges
      .pipe(
        debounceTime(PAUSE_MS),
        filter(() => this.form.valid),
        takeUntilDestroyed(),
      )
      .subscribe(({ name, tokens }) => this.url.set({ name: name?.trim(), tokens: tokens?.toString() }));
  }

  protected choose(client = ''): void {
    lastClient.write(client);
    this.url.set({ client });
  }
}
