import { Component, computed, effect, inject, input, linkedSignal, signal } from '@angular/core';
import { MatButton } from '@angular/material/button';
import { Router } from '@angular/router';
import { createServer, getServer, putServer, testServer, type ServerForm, type ServerTest } from '../../../api';
import { load } from '../../../core/load';
import { Callout } from '../../../kit/callout';
import { Confirmation } from '../../../kit/confirmation';
import { controlState } from '../../../kit/forms/control-state';
import { EditorActions } from '../../../kit/forms/editor-actions';
import { Submission } from '../../../kit/forms/submission';
import { Icon } from '../../../kit/icon';
import { LoadState } from '../../../kit/load-state';
import { PageHeader } from '../../../kit/page-header';
import { guardChanges, type Editor } from '../../../kit/unsaved-changes';
import { remoteOf } from '../connection';
import { texts } from './editor.texts';
import { PasteBox } from './paste-box';
import { ServerFields } from './server-fields';
import { BLANK, definitionForm, definitionOf } from './server-form';
import { TestResult } from './test-result';

/** Credentials are bound to the address for which they were given. */
const placeOf = ({ connection }: ServerForm): string => (remoteOf(connection)?.url ?? '').replace(/[?#].*/s, '');

function* consequencesOf(before: ServerForm, after: ServerForm): Generator<string> {
  if (before.name !== after.name) yield texts.renameEffect(before.name);
  if (before.connection.type === 'library' && after.connection.type !== 'library') yield texts.libraryEffect;
  if (before.review === 'hold' && after.review !== 'hold') yield texts.releaseEffect;
  if (!before.perUser && after.perUser) yield texts.perUserEffect;
  if (before.perUser && after.perUser && placeOf(before) !== placeOf(after)) yield texts.moveEffect;
}

@Component({
  selector: 'tw-server-editor-page',
  imports: [Callout, EditorActions, Icon, LoadState, MatButton, PageHeader, PasteBox, ServerFields, TestResult],
  template: `
    @let server = stored.value();
    <tw-page-header
      [heading]="ref() ? t.editItem(server?.name ?? '') : t.addServer"
      [lead]="ref() ? t.restartNote : ''"
      [back]="back()"
    />
    <tw-load-state [of]="stored" />
    @if (!ref()) {
      <tw-paste-box (chosen)="fill($event)" />
    }
    @if (server || !ref()) {
      <form class="stack" novalidate (submit)="$event.preventDefault(); save()">
        @if (server?.inFile) {
          <tw-callout tone="warn">{{ t.inFile }}</tw-callout>
        }
        <tw-server-fields [form]="form()" />
        @if (tested(); as result) {
          <tw-test-result [result]="result" />
        }
        <tw-editor-actions [submission]="submission" [back]="back().link" (loadTheirs)="stored.reload()">
          @if (type() !== 'library') {
            <button
              matButton="outlined"
              type="button"
              disabledInteractive
              [disabled]="submission.isBusy() && !testing()"
              (click)="testing() ? testing()?.abort() : test()"
            >
              <tw-icon [name]="testing() ? 'stop' : 'test'" />{{ testing() ? t.stopTest : t.test }}
            </button>
          }
          <span class="muted small" role="status">{{ testing() ? t.testing : '' }}</span>
        </tw-editor-actions>
      </form>
    }
  `,
  host: { class: 'stack narrow' },
})
export default class ServerEditorPage implements Editor {
  readonly ref = input<string>();
  /** `start`, if the first steps led here. */
  readonly from = input<string>();
  private readonly router = inject(Router);
  private readonly confirmation = inject(Confirmation);
  protected readonly t = texts;
  protected readonly submission = new Submission();
  protected readonly testing = signal<AbortController | undefined>(undefined);
  protected readonly tested = signal<ServerTest | undefined>(undefined);

  protected readonly stored = load((stop) => {
    const ref = this.ref();
    return ref === undefined ? undefined : getServer({ path: { ref }, signal: stop });
  });
  private readonly origin = linkedSignal<ServerForm>(() => this.stored.value() ?? BLANK);
  protected readonly form = computed(() => definitionForm(this.origin()));
  protected readonly type = controlState(() => this.form().controls.connection.controls.type).value;
  readonly mayLeave = guardChanges(() => this.form().dirty);

  protected readonly back = computed(() => {
    const server = this.stored.value();
    if (server) return { link: `/servers/${server.id}`, label: server.name };
    return this.from() === 'start'
      ? { link: '/start', label: texts.getStarted }
      : { link: '/servers', label: texts.servers };
  });

  constructor() {
    // A test speaks of the connection as it was.
    effect((onCleanup) => {
      const edits = this.form().controls.connection.valueChanges.subscribe(() => this.tested.set(undefined));
      onCleanup(() => edits.unsubscribe());
    });
  }

  protected fill(server: ServerForm): void {
    this.origin.set({ ...server });
    this.form().markAsDirty();
    this.tested.set(undefined);
  }

  protected async test(): Promise<void> {
    if (this.submission.isBusy()) return;
    this.tested.set(undefined);
    await this.submission.submit(this.form(), async () => {
      const stop = new AbortController();
      this.testing.set(stop);
      const body = definitionOf(this.form(), this.origin());
      this.tested.set(await testServer({ body, query: { server: this.stored.value()?.id }, signal: stop.signal }));
    });
    if (this.testing()?.signal.aborted) this.submission.failure.set(undefined);
    this.testing.set(undefined);
  }

  protected save(): Promise<void> {
    return this.submission.submit(this.form(), async () => {
      const [body, before] = [definitionOf(this.form(), this.origin()), this.stored.value()];
      const notes = before ? [...consequencesOf(before, body)] : [];
      if (
        before &&
        !(await this.confirmation.review({ kind: 'server', action: 'replace', ref: before.id, body }, notes))
      )
        return;
      const { id } = await (before
        ? putServer({ path: { ref: before.id }, headers: { 'If-Match': before.etag }, body })
        : createServer({ body }));
      this.form().markAsPristine();
      await this.router.navigate(this.from() === 'start' ? ['/start'] : ['/servers', id]);
    });
  }
}
