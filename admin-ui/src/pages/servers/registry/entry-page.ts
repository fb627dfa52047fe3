import { Component, computed, inject, linkedSignal } from '@angular/core';
import { Router, RouterLink } from '@angular/router';
import {
  createServer,
  defineFromRegistry,
  getRegistryEntry,
  type RegistryEntry,
  type RegistryField,
} from '../../../api';
import { format } from '../../../core/format';
import { load } from '../../../core/load';
import { urlState } from '../../../core/url-state';
import { Callout } from '../../../kit/callout';
import { Dialogs } from '../../../kit/dialogs';
import { Filter } from '../../../kit/filter';
import { control } from '../../../kit/forms/controls';
import { EditorActions } from '../../../kit/forms/editor-actions';
import { Field } from '../../../kit/forms/field';
import { Submission } from '../../../kit/forms/submission';
import { LoadState } from '../../../kit/load-state';
import { PageHeader } from '../../../kit/page-header';
import { guardChanges, type Editor } from '../../../kit/unsaved-changes';
import { ProposalDialog } from './proposal-dialog';
import { kindLabel, texts } from './registry.texts';
import { ValueField } from './value-field';
import { valuesForm, valuesOf, type ValuesForm } from './values-form';

@Component({
  selector: 'tw-entry-page',
  imports: [Callout, EditorActions, Field, Filter, LoadState, PageHeader, RouterLink, ValueField],
  templateUrl: 'entry-page.html',
  host: { class: 'stack' },
})
export default class EntryPage implements Editor {
  private readonly router = inject(Router);
  private readonly dialogs = inject(Dialogs);
  protected readonly t = texts;
  protected readonly url = urlState('name', 'version', 'way');
  protected readonly submission = new Submission();

  protected readonly entry = load((signal) =>
    getRegistryEntry({ query: { name: this.url.get('name') ?? '', version: this.url.get('version') }, signal }),
  );
  private readonly usable = computed(() => this.entry.value()?.ways.filter(({ unsupported }) => !unsupported) ?? []);
  protected readonly unsupported = computed(
    () => this.entry.value()?.ways.filter(({ unsupported }) => unsupported) ?? [],
  );
  protected readonly way = computed(
    () => this.usable().find(({ id }) => id === this.url.get('way')) ?? this.usable().at(0),
  );
  protected readonly versions = computed(
    () => this.entry.value()?.versions.map((value) => ({ value, label: value })) ?? [],
  );
  protected readonly ways = computed(() =>
    this.usable().map(({ id, kind, identifier }) => ({ value: id, label: `${kindLabel(kind)} · ${identifier}` })),
  );

  protected readonly serverName = control('');
  protected readonly form = linkedSignal<RegistryField[], ValuesForm>({
    source: () => this.way()?.fields ?? [],
    computation: (fields, before) => valuesForm(fields, this.serverName, before?.value),
  });
  readonly mayLeave = guardChanges(() => this.form().group.dirty);

  protected updatedAt({ updatedAt }: RegistryEntry): string {
    return updatedAt && !Number.isNaN(Date.parse(updatedAt)) ? format.moment(updatedAt) : '–';
  }

  /** What is created is the very definition whose command was shown, whatever the registry says by then. */
  protected install({ name, version }: RegistryEntry): Promise<void> {
    const form = this.form();
    return this.submission.submit(form.group, async () => {
      const serverName = this.serverName.value.trim() || undefined;
      const proposal = await defineFromRegistry({
        body: { name, version, way: this.way()?.id, values: valuesOf(form), serverName },
      });
      if (!(await this.dialogs.open(ProposalDialog, proposal, 680))) return;
      const { id } = await createServer({ body: proposal.definition });
      form.group.markAsPristine();
      await this.router.navigate(['/servers', id]);
    });
  }
}
