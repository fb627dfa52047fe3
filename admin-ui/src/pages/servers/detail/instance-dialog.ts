import { Component, inject } from '@angular/core';
import { FormGroup, type ValidatorFn } from '@angular/forms';
import { MAT_DIALOG_DATA, MatDialogRef } from '@angular/material/dialog';
import { putInstance, type Server } from '../../../api';
import { control, required } from '../../../kit/forms/controls';
import { Field } from '../../../kit/forms/field';
import { FormDialog } from '../../../kit/forms/form-dialog';
import { Pairs } from '../../../kit/forms/pairs';
import { pairsControl, recordOf } from '../../../kit/forms/pairs-control';
import { Submission } from '../../../kit/forms/submission';
import { Toggle } from '../../../kit/forms/toggle';
import { remoteOf } from '../connection';
import { listOf } from '../edit/server-form';
import { texts } from './detail.texts';

@Component({
  selector: 'tw-instance-dialog',
  imports: [Field, FormDialog, Pairs, Toggle],
  template: `
    <tw-form-dialog
      [heading]="data.id ? t.editInstance(data.id) : t.addInstance"
      [form]="form"
      [submission]="submission"
      (send)="save()"
    >
      <div class="columns">
        @if (!data.id) {
          <tw-field [label]="t.id" [control]="form.controls.id" />
        }
        <tw-field [label]="t.displayName" [placeholder]="t.optional" [control]="form.controls.displayName" />
      </div>
      <tw-pairs [label]="t.tags" [hint]="t.tagsHint" [control]="form.controls.tags" />
      @let connection = data.server.connection;
      @if (remote) {
        <tw-field mono [label]="t.ownAddress" [placeholder]="t.optional" [control]="form.controls.url" />
        <tw-pairs secret [label]="t.headers" [hint]="t.overlayHint" [control]="form.controls.headers" />
      }
      @if (connection.type === 'stdio' || remote?.managedProcess) {
        <tw-field mono type="area" [label]="t.extraArgs" [hint]="t.extraArgsHint" [control]="form.controls.args" />
        <tw-pairs secret [label]="t.variables" [hint]="t.overlayHint" [control]="form.controls.env" />
      }
      <tw-toggle [label]="t.enabled" [control]="form.controls.enabled" />
    </tw-form-dialog>
  `,
})
export class InstanceDialog {
  readonly data = inject<{ server: Server; id?: string }>(MAT_DIALOG_DATA);
  readonly dialog = inject<MatDialogRef<unknown, undefined>>(MatDialogRef);
  protected readonly t = texts;
  protected readonly submission = new Submission();
  protected readonly remote = remoteOf(this.data.server.connection);
  /** Nothing for a new one, nor for the one that a server has while it lists none. */
  private readonly before = this.data.server.instances.find(({ id }) => id === this.data.id);
  private readonly unused: ValidatorFn = ({ value }) =>
    this.data.server.status.instances.some(({ id }) => id !== this.data.id && id === (value as string).trim())
      ? { taken: true }
      : null;

  protected readonly form = new FormGroup({
    id: control(this.data.id ?? '', required, this.unused),
    displayName: control(this.before?.displayName ?? ''),
    enabled: control(this.before?.enabled ?? true),
    tags: pairsControl(this.before?.tags),
    args: control(this.before?.args.join('\n') ?? ''),
    env: pairsControl(this.before?.env),
    url: control(this.before?.url ?? ''),
    headers: pairsControl(this.before?.headers),
  });

  protected save(): Promise<void> {
    return this.submission.submit(this.form, async () => {
      const { id, displayName, enabled, tags, args, env, url, headers } = this.form.getRawValue();
      await putInstance({
        path: { ref: this.data.server.id, instance: id.trim() },
        headers: { 'If-Match': this.data.server.etag },
        body: {
          displayName: displayName.trim() || undefined,
          enabled,
          tags: recordOf(tags),
          args: listOf(args, this.before?.args),
          env: recordOf(env),
          url: url.trim() || undefined,
          headers: recordOf(headers),
        },
      });
      this.dialog.close();
    });
  }
}
