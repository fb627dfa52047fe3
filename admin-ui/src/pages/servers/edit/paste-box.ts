import { Component, inject, output, signal } from '@angular/core';
import { FormGroup } from '@angular/forms';
import { MatButton } from '@angular/material/button';
import { Router } from '@angular/router';
import { parseServers, type ParseServersResponse, type ServerForm } from '../../../api';
import { Callout } from '../../../kit/callout';
import { FailureNote } from '../../../kit/failure-note';
import { control } from '../../../kit/forms/controls';
import { Field } from '../../../kit/forms/field';
import { Submission } from '../../../kit/forms/submission';
import { texts } from './editor.texts';

/** Turns what a README gives into a server's form. */
@Component({
  selector: 'tw-paste-box',
  imports: [Callout, FailureNote, Field, MatButton],
  template: `
    <h2>{{ t.paste }}</h2>
    <tw-field
      mono
      type="area"
      placeholder="npx -y @modelcontextprotocol/server-everything"
      [label]="t.pasteLabel"
      [hint]="t.pasteHint"
      [control]="form.controls.text"
    />
    @if (!submission.failure()?.fields?.length) {
      <tw-failure [failure]="submission.failure()" />
    }
    @if (parsed(); as parsed) {
      @let remarks = parsed.problems.concat(parsed.notes);
      @if (remarks.length || !parsed.items.length) {
        <tw-callout tone="warn" role="status">
          @if (!parsed.items.length) {
            <strong>{{ t.noServer }}</strong>
          }
          @for (remark of remarks; track $index) {
            <p lang="en">{{ remark }}</p>
          }
        </tw-callout>
      }
      @if (parsed.items.length > 1) {
        <tw-callout tone="accent" role="status">
          <p>{{ t.several(parsed.items.length) }}</p>
          <div class="row">
            <button matButton="filled" type="button" (click)="importAll()">{{ t.importAll }}</button>
            @for (item of parsed.items; track $index) {
              <button matButton="outlined" type="button" (click)="chosen.emit(item)">{{ item.name }}</button>
            }
          </div>
        </tw-callout>
      }
    }
    <div>
      <button matButton="outlined" type="button" disabledInteractive [disabled]="submission.isBusy()" (click)="parse()">
        {{ t.fill }}
      </button>
    </div>
  `,
  host: { class: 'card stack' },
})
export class PasteBox {
  readonly chosen = output<ServerForm>();
  private readonly router = inject(Router);
  protected readonly t = texts;
  protected readonly submission = new Submission();
  protected readonly form = new FormGroup({ text: control('') });
  protected readonly parsed = signal<ParseServersResponse | undefined>(undefined);

  protected parse(): Promise<void> {
    this.parsed.set(undefined);
    return this.submission.submit(this.form, async () => {
      const parsed = await parseServers({ body: this.form.getRawValue() });
      this.parsed.set(parsed);
      const [first, second] = parsed.items;
      if (first && !second) this.chosen.emit(first);
    });
  }

  /** As `info`, since the text may hold secrets, and a navigation's state is kept in the browser's history. */
  protected importAll(): Promise<boolean> {
    return this.router.navigate(['/servers/import'], {
      info: this.form.controls.text.value,
      queryParamsHandling: 'preserve',
    });
  }
}
