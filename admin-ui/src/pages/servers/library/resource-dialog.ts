import { Component, inject } from '@angular/core';
import { FormGroup, type ValidatorFn } from '@angular/forms';
import { MAT_DIALOG_DATA, MatDialogRef } from '@angular/material/dialog';
import { putResource } from '../../../api';
import { control, required } from '../../../kit/forms/controls';
import { Field } from '../../../kit/forms/field';
import { FormDialog } from '../../../kit/forms/form-dialog';
import { Submission } from '../../../kit/forms/submission';
import { conditionFor, type Editing, type Resource } from './library';
import { texts } from './library.texts';

@Component({
  selector: 'tw-resource-dialog',
  imports: [Field, FormDialog],
  template: `
    <tw-form-dialog
      [heading]="data.item ? t.editItem(data.item.uri) : t.addResource"
      [form]="form"
      [submission]="submission"
      (send)="save()"
    >
      @let fields = form.controls;
      @if (!data.item) {
        <tw-field mono placeholder="docs://style-guide" [label]="t.uri" [control]="fields.uri" />
      }
      <div class="columns">
        <tw-field [label]="t.name" [placeholder]="t.optional" [control]="fields.name" />
        <tw-field [label]="t.title" [placeholder]="t.optional" [control]="fields.title" />
        <tw-field mono [label]="t.mimeType" [control]="fields.mimeType" />
      </div>
      <tw-field [label]="t.description" [placeholder]="t.optional" [control]="fields.description" />
      <tw-field mono type="area" [rows]="8" [label]="t.content" [control]="fields.content" />
    </tw-form-dialog>
  `,
  styles: '.columns { --column: 170px }',
})
export class ResourceDialog {
  readonly data = inject<Editing<Resource>>(MAT_DIALOG_DATA);
  readonly dialog = inject<MatDialogRef<unknown, undefined>>(MatDialogRef);
  private readonly condition = conditionFor(this.data);
  protected readonly t = texts;
  protected readonly submission = new Submission();

  private readonly usable: ValidatorFn = ({ value }) => {
    const uri = (value as string).trim();
    if (this.data.item) return null;
    if (!/^[a-z][a-z\d+.-]*:\S+$/i.test(uri)) return { said: () => texts.badUri };
    return this.data.items().some((one) => one.uri === uri) ? { taken: true } : null;
  };

  protected readonly form = new FormGroup({
    uri: control(this.data.item?.uri ?? '', required, this.usable),
    name: control(this.data.item?.name ?? ''),
    title: control(this.data.item?.title ?? ''),
    description: control(this.data.item?.description ?? ''),
    mimeType: control(this.data.item?.mimeType ?? 'text/plain', required),
    content: control(this.data.item?.content ?? ''),
  });

  protected save(): Promise<void> {
    this.form.controls.uri.updateValueAndValidity();
    return this.submission.submit(this.form, async () => {
      const { uri, name, title, description, mimeType, content } = this.form.getRawValue();
      await putResource({
        path: { ref: this.data.server().id, uri: uri.trim() },
        headers: this.condition(),
        body: {
          name: name.trim() || undefined,
          title: title.trim() || undefined,
          description: description || undefined,
          mimeType: mimeType.trim(),
          content,
        },
      });
      this.dialog.close();
    });
  }
}
