import { Component, computed, inject, input, signal } from '@angular/core';
import { takeUntilDestroyed } from '@angular/core/rxjs-interop';
import { FormGroup } from '@angular/forms';
import { MatButton } from '@angular/material/button';
import { Router } from '@angular/router';
import { importConfig, previewImport, type ImportResult } from '../../../api';
import { keepDraft } from '../../../core/drafts';
import { Failure } from '../../../core/failure';
import { Callout } from '../../../kit/callout';
import { FailureNote } from '../../../kit/failure-note';
import { control, required } from '../../../kit/forms/controls';
import { Field } from '../../../kit/forms/field';
import { Submission } from '../../../kit/forms/submission';
import { Toggle } from '../../../kit/forms/toggle';
import { Icon } from '../../../kit/icon';
import { Notices } from '../../../kit/notices';
import { PageHeader } from '../../../kit/page-header';
import { guardChanges, type Editor } from '../../../kit/unsaved-changes';
import { ImportPreview, isChange } from './import-preview';
import { texts } from './import.texts';

const MAX_FILE_BYTES = 16 * 2 ** 20;

/** Unlike `file.text()`, a FileReader heeds a byte order mark. */
const textOf = (file: File): Promise<string> =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onloadend = () => (reader.error ? reject(reader.error) : resolve(reader.result as string));
    reader.readAsText(file);
  });

@Component({
  selector: 'tw-import-page',
  imports: [Callout, FailureNote, Field, Icon, ImportPreview, MatButton, PageHeader, Toggle],
  templateUrl: 'import-page.html',
  host: { class: 'stack narrow' },
})
export default class ImportPage implements Editor {
  /** `start`, if the first steps led here. */
  readonly from = input<string>();
  private readonly router = inject(Router);
  private readonly notices = inject(Notices);
  protected readonly t = texts;
  protected readonly submission = new Submission();
  protected readonly fileName = signal('');
  protected readonly previewed = signal<ImportResult | undefined>(undefined);
  protected readonly leftOut = signal<string[]>([]);
  protected readonly form = new FormGroup({
    text: control((this.router.currentNavigation()?.extras.info as string | undefined) ?? '', required),
    keepExisting: control(true),
    disabled: control(false),
    direct: control(false),
  });

  protected readonly needs = computed(() => {
    const names = new Set(this.previewed()?.items.flatMap(({ needs }) => needs));
    return [...names].map((name) => ({ name, control: control('') }));
  });

  protected readonly changes = computed(() => {
    const [changes, leftOut] = [this.previewed()?.items.filter(isChange) ?? [], this.leftOut()];
    return leftOut.length > 0
      ? changes.filter(({ kind, name }) => kind === 'server' && !leftOut.includes(name))
      : changes;
  });

  readonly mayLeave = guardChanges(() => this.changes().length > 0);

  constructor() {
    keepDraft(() => this.form.dirty);
    // What is imported must be what was previewed.
    this.form.valueChanges.pipe(takeUntilDestroyed()).subscribe(() => this.previewed.set(undefined));
    if (this.form.valid) void this.preview();
  }

  protected async read(picker: HTMLInputElement): Promise<void> {
    const file = picker.files?.[0];
    if (!file) return;
    await this.submission.run(async () => {
      if (file.size > MAX_FILE_BYTES) throw new Failure('request_too_large', texts.tooLarge);
      const text = await textOf(file);
      this.form.patchValue({ text });
      this.fileName.set(text && file.name);
    });
    picker.value = '';
    if (!this.submission.failure()) await this.preview();
  }

  protected forgetFile(): void {
    this.fileName.set('');
    this.form.controls.text.reset('');
  }

  protected preview(): Promise<void> {
    return this.submission.submit(this.form, async () => {
      const asked = this.form.value;
      const result = await previewImport({ body: this.form.getRawValue() });
      if (this.form.value === asked) this.previewed.set(result);
      this.leftOut.set([]);
    });
  }

  protected apply(): Promise<void> {
    return this.submission.run(async () => {
      const given = this.needs().filter((need) => need.control.value);
      const values = Object.fromEntries(given.map((need) => [need.name, need.control.value]));
      const only = this.leftOut().length > 0 ? this.changes().map(({ name }) => name) : undefined;
      const { items } = await importConfig({ body: { ...this.form.getRawValue(), values, only } });
      this.previewed.set(undefined);
      this.notices.done(texts.imported(items.filter(isChange).length));
      await this.router.navigate([this.from() === 'start' ? '/start' : '/servers']);
    });
  }
}
