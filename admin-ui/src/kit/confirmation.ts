import { Component, inject, Injectable } from '@angular/core';
import { MatButton } from '@angular/material/button';
import { MAT_DIALOG_DATA, MatDialogModule, MatDialogRef } from '@angular/material/dialog';
import { previewChange, type Preview, type PreviewRequest } from '../api';
import { Failure } from '../core/failure';
import { Session } from '../core/session';
import { defineTexts } from '../core/texts';
import { AccessEffects } from './access-effects';
import { Dialogs } from './dialogs';

const texts = defineTexts(
  { review: 'This changes who can use what', apply: 'Save the change' },
  { review: '此更改会影响访问权限', apply: '保存更改' },
);

export interface Question {
  heading: string;
  /** What it will affect, a paragraph each. */
  consequences: string[];
  action: string;
  isDangerous?: boolean;
  effects?: Preview['effects'];
}

@Component({
  selector: 'tw-confirm-dialog',
  imports: [AccessEffects, MatButton, MatDialogModule],
  template: `
    <h2 mat-dialog-title>{{ data.heading }}</h2>
    <mat-dialog-content class="stack">
      @for (consequence of data.consequences; track $index) {
        <p>{{ consequence }}</p>
      }
      @if (data.effects; as effects) {
        <tw-access-effects [effects]="effects" />
      }
    </mat-dialog-content>
    <mat-dialog-actions>
      <button matButton="outlined" type="button" cdkFocusInitial (click)="dialog.close()">{{ t.cancel }}</button>
      <button matButton="filled" type="button" [class.danger]="data.isDangerous ?? true" (click)="dialog.close(true)">
        {{ data.action }}
      </button>
    </mat-dialog-actions>
  `,
})
class ConfirmDialog {
  readonly data = inject<Question>(MAT_DIALOG_DATA);
  readonly dialog = inject<MatDialogRef<unknown, true>>(MatDialogRef);
  protected readonly t = texts;
}

/** A preview has the change's fields under `body`. */
function refuseAsTheChange(error: unknown): never {
  const { code, message, fields } = Failure.of(error);
  const own = fields.map((fault) => ({ ...fault, field: fault.field.replace(/^body\./, '') }));
  throw new Failure(code, message.replaceAll(/(?<=^|\s)body\./g, ''), own);
}

@Injectable({ providedIn: 'root' })
export class Confirmation {
  private readonly dialogs = inject(Dialogs);
  private readonly session = inject(Session);

  async ask(question: Question): Promise<boolean> {
    return (await this.dialogs.open(ConfirmDialog, question, question.effects?.length ? 620 : 480)) ?? false;
  }

  /** Asks, and shows an admin who would gain and lose what. Rejects where the change itself would be refused. */
  async askWithEffects(change: PreviewRequest, question: Question): Promise<boolean> {
    return this.ask({ ...question, effects: await this.effectsOf(change) });
  }

  /** Asks only if someone would gain or lose a tool, or there are other consequences. */
  async review(change: PreviewRequest, consequences: string[] = []): Promise<boolean> {
    const effects = await this.effectsOf(change);
    if (!effects?.length && consequences.length === 0) return true;
    return this.ask({
      heading: texts.review,
      consequences,
      action: change.action === 'create' ? texts.create : texts.apply,
      isDangerous: false,
      effects,
    });
  }

  /** Before an item that is enabled is disabled, or the other way round. */
  askToSwitch(
    kind: 'key' | 'server' | 'user',
    { ref, name, enabled }: { ref: string; name: string; enabled: boolean },
    ifDisabled: string[],
  ): Promise<boolean> {
    const change = { kind, action: 'update', ref, body: { enabled: !enabled } } as const;
    const question = { heading: texts.ask(texts.disable, name), consequences: ifDisabled, action: texts.disable };
    return enabled ? this.askWithEffects(change, question) : this.review(change);
  }

  private async effectsOf(body: PreviewRequest): Promise<Preview['effects'] | undefined> {
    return this.session.can('manage') ? (await previewChange({ body }).catch(refuseAsTheChange)).effects : undefined;
  }
}
