import { Component, computed, inject } from '@angular/core';
import { FormRecord } from '@angular/forms';
import { MatButton } from '@angular/material/button';
import { getSettings, getSettingSources, updateSettings, type Settings } from '../../api';
import { load } from '../../core/load';
import { Session } from '../../core/session';
import { urlState } from '../../core/url-state';
import { Confirmation } from '../../kit/confirmation';
import { FailureNote } from '../../kit/failure-note';
import { controlState } from '../../kit/forms/control-state';
import { Submission } from '../../kit/forms/submission';
import { LoadState } from '../../kit/load-state';
import { Notices } from '../../kit/notices';
import { PageHeader } from '../../kit/page-header';
import { RedirectAddress } from '../../kit/redirect-address';
import { guardChanges, type Editor } from '../../kit/unsaved-changes';
import { consequencesOf } from './consequences';
import { FilePanel } from './file-panel';
import { IndexPanel } from './index-panel';
import { SettingField } from './setting-field';
import { SECTIONS, SETTING_NAMES, SETTINGS, type SettingName } from './setting-table';
import { changesOf, settingsForm } from './settings-form';
import { texts } from './settings.texts';

@Component({
  selector: 'tw-settings-page',
  imports: [FailureNote, FilePanel, IndexPanel, LoadState, MatButton, PageHeader, RedirectAddress, SettingField],
  templateUrl: 'settings-page.html',
  styleUrl: 'settings-page.scss',
  host: { class: 'stack' },
})
export default class SettingsPage implements Editor {
  private readonly session = inject(Session);
  private readonly notices = inject(Notices);
  private readonly confirmation = inject(Confirmation);
  protected readonly t = texts;
  protected readonly sections = SECTIONS;
  protected readonly url = urlState('section');
  protected readonly section = computed(() => this.url.oneOf('section', SECTIONS) ?? 'routing');
  protected readonly mayEdit = computed(() => this.session.can('manage'));
  protected readonly submission = new Submission();

  protected readonly stored = load(async (signal) => {
    const [settings, sources] = await Promise.all([getSettings({ signal }), getSettingSources({ signal })]);
    const locked: Partial<Record<SettingName, string>> = sources.locked;
    return { settings, locked, inFile: sources.inFile };
  });

  protected readonly form = computed((): FormRecord => {
    const stored = this.stored.value();
    return stored
      ? settingsForm(stored.settings, (name) => this.mayEdit() && !stored.locked[name])
      : new FormRecord({});
  });
  private readonly typed = controlState(() => this.form()).value;

  protected readonly changes = computed((): Partial<Settings> => {
    const before = this.stored.value()?.settings;
    this.typed();
    return before ? changesOf(this.form(), before) : {};
  });
  protected readonly changeCount = computed(() => Object.keys(this.changes()).length);
  readonly mayLeave = guardChanges(() => this.changeCount() > 0);

  protected readonly shown = computed(() => {
    const now = { ...this.stored.value()?.settings, ...this.changes() };
    const isOfUse = (name: SettingName): boolean =>
      name === 'routing.anonymousGrant'
        ? !now['routing.enableBearerAuth']
        : (SETTINGS[name].providers?.some((one) => one === now['smartRouting.embeddingProvider']) ?? true);
    return SETTING_NAMES.filter(
      (name) => SETTINGS[name].section === this.section() && (isOfUse(name) || name in this.changes()),
    );
  });

  protected async save(before: Settings): Promise<void> {
    const form = this.form();
    await this.submission.submit(form, async () => {
      const consequences = [...consequencesOf(this.changes(), before)];
      if (
        consequences.length > 0 &&
        !(await this.confirmation.ask({ heading: texts.confirm, consequences, action: texts.save }))
      )
        return;
      const settings = await updateSettings({ body: this.changes() });
      this.stored.value.update((stored) => stored && { ...stored, settings });
      this.notices.done(texts.saved);
    });
    const faulty = SETTING_NAMES.find((name) => form.controls[name]?.invalid);
    if (faulty) this.url.set({ section: SETTINGS[faulty].section });
  }

  protected discard(): void {
    this.submission.failure.set(undefined);
    this.stored.value.update((stored) => stored && { ...stored });
  }
}
