import { Component, computed, inject } from '@angular/core';
import { FormArray, FormGroup, type ValidatorFn } from '@angular/forms';
import { MatButton } from '@angular/material/button';
import { MAT_DIALOG_DATA, MatDialogRef } from '@angular/material/dialog';
import { putPrompt } from '../../../api';
import { controlState, rowsOf } from '../../../kit/forms/control-state';
import { control, required } from '../../../kit/forms/controls';
import { Fault } from '../../../kit/forms/fault';
import { Field } from '../../../kit/forms/field';
import { FormDialog } from '../../../kit/forms/form-dialog';
import { Submission } from '../../../kit/forms/submission';
import { Icon } from '../../../kit/icon';
import { DeclaredRow } from '../declared-row';
import { conditionFor, type Editing, type Prompt } from './library';
import { texts } from './library.texts';

const PLACEHOLDER = /\{\{([^{}]{1,200})}}/g;
const SUGGESTED = 12;

const argumentForm = (given: Partial<Prompt['arguments'][number]>) =>
  new FormGroup({
    name: control(given.name ?? '', required),
    title: control(given.title),
    description: control(given.description ?? ''),
    required: control(given.required ?? true),
  });

@Component({
  selector: 'tw-prompt-dialog',
  imports: [DeclaredRow, Fault, Field, FormDialog, Icon, MatButton],
  template: `
    <tw-form-dialog
      [heading]="data.item ? t.editItem(data.item.name) : t.addPrompt"
      [form]="form"
      [submission]="submission"
      (send)="save()"
    >
      @let fields = form.controls;
      <div class="columns">
        @if (!data.item) {
          <tw-field [label]="t.name" [hint]="t.nameHint" [control]="fields.name" />
        }
        <tw-field [label]="t.title" [placeholder]="t.optional" [control]="fields.title" />
      </div>
      <tw-field [label]="t.description" [placeholder]="t.optional" [control]="fields.description" />
      <tw-field mono type="area" [rows]="5" [label]="t.template" [hint]="t.templateHint" [control]="fields.template" />
      <fieldset class="stack tight">
        <legend>{{ t.arguments }}</legend>
        @for (row of rows(); track row) {
          <tw-declared-row
            [name]="row.controls.name.value"
            [required]="row.controls.required"
            (remove)="remove($index)"
          >
            <div class="columns">
              <tw-field mono [label]="t.argumentName" [control]="row.controls.name" />
              <tw-field [label]="t.argumentHelp" [placeholder]="t.optional" [control]="row.controls.description" />
            </div>
          </tw-declared-row>
        }
        <tw-fault [text]="declared.fault()" />
        @if (undeclared().length) {
          <p class="row small">
            <span class="muted">{{ t.undeclared }}</span>
            @for (name of undeclared(); track name) {
              <button type="button" class="link" (click)="add(name)">{{ t.declare(name) }}</button>
            }
          </p>
        }
        <div>
          <button matButton type="button" (click)="add('')"><tw-icon name="add" />{{ t.addArgument }}</button>
        </div>
      </fieldset>
    </tw-form-dialog>
  `,
})
export class PromptDialog {
  readonly data = inject<Editing<Prompt>>(MAT_DIALOG_DATA);
  readonly dialog = inject<MatDialogRef<unknown, undefined>>(MatDialogRef);
  private readonly condition = conditionFor(this.data);
  protected readonly t = texts;
  protected readonly submission = new Submission();

  private readonly usable: ValidatorFn = ({ value }) => {
    const name = (value as string).trim();
    if (this.data.item) return null;
    if (name === '') return { required: true };
    // It becomes a step of a URL's path.
    if (/^\.\.?$/.test(name)) return { said: () => texts.onlyDots };
    return this.data.items().some((one) => one.name === name) ? { taken: true } : null;
  };

  protected readonly form = new FormGroup({
    name: control(this.data.item?.name ?? '', required, this.usable),
    title: control(this.data.item?.title ?? ''),
    description: control(this.data.item?.description ?? ''),
    template: control(this.data.item?.template ?? '', required),
    arguments: new FormArray((this.data.item?.arguments ?? []).map(argumentForm)),
  });
  private readonly template = controlState(() => this.form.controls.template).value;
  protected readonly declared = controlState(() => this.form.controls.arguments);
  protected readonly rows = rowsOf(() => this.form.controls.arguments);

  protected readonly undeclared = computed(() => {
    const known = new Set(['', ...this.declared.value().map(({ name }) => name.trim())]);
    const named = new Set([...this.template().matchAll(PLACEHOLDER)].map(([, name = '']) => name.trim()));
    return [...named].filter((name) => !known.has(name)).slice(0, SUGGESTED);
  });

  protected add(name: string): void {
    this.form.markAsDirty();
    this.form.controls.arguments.push(argumentForm({ name }));
  }

  protected remove(index: number): void {
    this.form.markAsDirty();
    this.form.controls.arguments.removeAt(index);
  }

  protected save(): Promise<void> {
    this.form.controls.name.updateValueAndValidity();
    return this.submission.submit(this.form, async () => {
      const { name, title, description, template, arguments: declared } = this.form.getRawValue();
      await putPrompt({
        path: { ref: this.data.server().id, name: this.data.item?.name ?? name.trim() },
        headers: this.condition(),
        body: {
          title: title.trim() || undefined,
          description: description || undefined,
          template,
          arguments: declared.map((one) => ({
            ...one,
            name: one.name.trim(),
            title: one.title || undefined,
            description: one.description || undefined,
          })),
        },
      });
      this.dialog.close();
    });
  }
}
