import { Component, inject } from '@angular/core';
import { FormGroup } from '@angular/forms';
import { MAT_DIALOG_DATA, MatDialogRef } from '@angular/material/dialog';
import { createTeam, listUsers, putTeam, type Team } from '../../../api';
import { allPages, load } from '../../../core/load';
import { Confirmation } from '../../../kit/confirmation';
import { control, required, trimmedLinesOf } from '../../../kit/forms/controls';
import { Field } from '../../../kit/forms/field';
import { FormDialog } from '../../../kit/forms/form-dialog';
import { GrantFields } from '../../../kit/forms/grant-fields';
import { grantForm, grantOf } from '../../../kit/forms/grant-form';
import { Names } from '../../../kit/forms/names';
import { Submission } from '../../../kit/forms/submission';
import { LoadState } from '../../../kit/load-state';
import { accessTexts } from '../access.texts';
import { texts } from './teams.texts';

@Component({
  selector: 'tw-team-dialog',
  imports: [Field, FormDialog, GrantFields, LoadState, Names],
  template: `
    @let before = data.team;
    <tw-form-dialog
      [heading]="before ? a.editItem(before.name) : t.newTeam"
      [action]="before ? t.save : t.create"
      [form]="form"
      [submission]="submission"
      (send)="save()"
    >
      <tw-field [label]="t.name" [control]="form.controls.name" />
      <tw-field [label]="t.description" [placeholder]="t.optional" [control]="form.controls.description" />
      @if (usernames.failure()) {
        <tw-load-state [of]="usernames" />
      }
      <tw-names [label]="t.members" [options]="usernames.value()" [control]="form.controls.members" />
      <tw-field
        type="area"
        [label]="t.providerGroups"
        [hint]="t.providerGroupsHint"
        [placeholder]="t.optional"
        [control]="form.controls.providerGroups"
      />
      <tw-grant-fields [label]="a.grant" [form]="form.controls.grant" />
    </tw-form-dialog>
  `,
})
export class TeamDialog {
  readonly data = inject<{ team?: Team }>(MAT_DIALOG_DATA);
  readonly dialog = inject<MatDialogRef<unknown, undefined>>(MatDialogRef);
  private readonly confirmation = inject(Confirmation);
  protected readonly t = texts;
  protected readonly a = accessTexts;
  protected readonly submission = new Submission();
  protected readonly usernames = load(async (signal) =>
    (await allPages((query) => listUsers({ query, signal }))).map(({ username }) => username),
  );
  protected readonly form = new FormGroup({
    name: control(this.data.team?.name ?? '', required),
    description: control(this.data.team?.description ?? ''),
    members: control(this.data.team?.members ?? []),
    providerGroups: control(this.data.team?.providerGroups.join('\n') ?? ''),
    grant: grantForm(this.data.team?.grant),
  });

  protected save(): Promise<void> {
    return this.submission.submit(this.form, async () => {
      const [typed, before] = [this.form.getRawValue(), this.data.team];
      const body = {
        ...typed,
        name: typed.name.trim(),
        providerGroups: trimmedLinesOf(typed.providerGroups),
        grant: grantOf(this.form.controls.grant),
      };
      if (
        !(await this.confirmation.review({
          kind: 'team',
          action: before ? 'replace' : 'create',
          ref: before?.id,
          body,
        }))
      )
        return;
      await (before
        ? putTeam({ path: { ref: before.id }, headers: { 'If-Match': before.etag }, body })
        : createTeam({ body }));
      this.dialog.close();
    });
  }
}
