import { Component, computed, DestroyRef, inject, input, signal, viewChild } from '@angular/core';
import { MatButton } from '@angular/material/button';
import { MatProgressBar } from '@angular/material/progress-bar';
import type { CatalogEntry } from '../../../api';
import { keepDraft } from '../../../core/drafts';
import { format } from '../../../core/format';
import { Session } from '../../../core/session';
import { Code } from '../../../kit/code';
import { Confirmation } from '../../../kit/confirmation';
import { Empty } from '../../../kit/empty';
import { FailureNote } from '../../../kit/failure-note';
import { control, required } from '../../../kit/forms/controls';
import { Field } from '../../../kit/forms/field';
import { Pairs } from '../../../kit/forms/pairs';
import { pairsControl, recordOf } from '../../../kit/forms/pairs-control';
import { Submission } from '../../../kit/forms/submission';
import { Icon } from '../../../kit/icon';
import { EntryName, hintsOf } from '../entry-name';
import { ArgumentsEditor } from './arguments-editor';
import type { JsonObject } from './json';
import { parametersOf, promptParameters } from './parameters';
import { texts } from './playground.texts';
import { ResultView } from './result-view';
import { sendTrial, type Progress } from './send-trial';

/** One entry: what it is, its input, and what came of trying it. */
@Component({
  selector: 'tw-trial-panel',
  imports: [
    ArgumentsEditor,
    Code,
    Empty,
    EntryName,
    FailureNote,
    Field,
    Icon,
    MatButton,
    MatProgressBar,
    Pairs,
    ResultView,
  ],
  templateUrl: 'trial-panel.html',
  host: { class: 'columns wide' },
  styles: ':host { align-items: start } .about { max-height: 240px; overflow-y: auto }',
})
export class TrialPanel {
  readonly entry = input.required<CatalogEntry>();
  private readonly editor = viewChild(ArgumentsEditor);
  private readonly confirmation = inject(Confirmation);
  protected readonly t = texts;
  protected readonly format = format;
  protected readonly session = inject(Session);
  protected readonly submission = new Submission();
  protected readonly uri = computed(() => control(this.entry().name, required));
  protected readonly tags = pairsControl();
  protected readonly running = signal<AbortController | undefined>(undefined);
  protected readonly wasCancelled = signal(false);
  protected readonly progress = signal<Progress | undefined>(undefined);
  protected readonly answer = signal<{ result: JsonObject; durationMs: number } | undefined>(undefined);

  protected readonly parameters = computed(() => {
    const { kind, definition } = this.entry();
    if (kind === 'tools') return parametersOf(definition['inputSchema']);
    return kind === 'prompts' ? promptParameters(definition) : undefined;
  });

  constructor() {
    keepDraft(() => this.editor()?.form().dirty ?? false);
    inject(DestroyRef).onDestroy(() => this.running()?.abort());
  }

  protected run(): Promise<void> {
    const [entry, editor] = [this.entry(), this.editor()];
    const question = {
      heading: texts.destructiveQuestion(entry.name),
      consequences: [texts.destructiveEffect],
      action: texts.run.tools,
    };
    return this.submission.submit(this.tags.invalid ? this.tags : (editor?.form() ?? this.uri()), async () => {
      if (hintsOf(entry).isDestructive && !(await this.confirmation.ask(question))) return;
      await this.send(entry, editor?.text() ?? this.uri().value);
    });
  }

  private async send(entry: CatalogEntry, given: string): Promise<void> {
    const [running, began] = [new AbortController(), performance.now()];
    this.running.set(running);
    this.answer.set(undefined);
    this.progress.set(undefined);
    try {
      const result = await sendTrial({
        entry,
        input: given,
        tags: recordOf(this.tags.value),
        signal: running.signal,
        onProgress: (next) => this.progress.set(next),
      });
      this.answer.set({ result, durationMs: performance.now() - began });
    } catch (error) {
      if (!running.signal.aborted) throw error;
    } finally {
      this.wasCancelled.set(running.signal.aborted);
      this.running.set(undefined);
    }
  }
}
