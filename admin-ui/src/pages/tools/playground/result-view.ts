import { Component, computed, input, signal } from '@angular/core';
import { format } from '../../../core/format';
import { Badge } from '../../../kit/badge';
import { Code } from '../../../kit/code';
import { optionsOf } from '../../../kit/forms/select';
import { Segments } from '../../../kit/segments';
import { blocksOf } from './blocks';
import type { JsonObject } from './json';
import { texts } from './playground.texts';

const BLOCKS_SHOWN = 100;

@Component({
  selector: 'tw-result-view',
  imports: [Badge, Code, Segments],
  template: `
    <div class="row">
      @let isError = result()['isError'] === true;
      <tw-badge class="dot" role="status" [tone]="isError ? 'bad' : 'good'">{{
        isError ? t.failed : t.succeeded
      }}</tw-badge>
      <span class="muted small grow">{{ format.duration(durationMs()) }}</span>
      <tw-segments [label]="t.result" [options]="optionsOf(t.views)" [(value)]="view" />
    </div>
    @if (view() === 'raw') {
      <tw-code [label]="t.result" [text]="format.json(result())" />
    } @else {
      @for (block of blocks().slice(0, limit); track $index) {
        <figure>
          @if (block.caption) {
            <figcaption class="label">{{ block.caption }}</figcaption>
          }
          @switch (block.kind) {
            @case ('text') {
              <tw-code [label]="t.text" [text]="block.content" />
            }
            @case ('image') {
              <img [src]="block.content" [alt]="t.image" />
            }
            @case ('audio') {
              <audio controls [src]="block.content"></audio>
            }
            @case ('file') {
              <a download [href]="block.content">{{ t.download }}</a>
            }
          }
        </figure>
      }
      @if (blocks().length > limit) {
        <p class="muted">{{ t.andMore(blocks().length - limit) }}</p>
      }
      @if (structured(); as structured) {
        <figure>
          <figcaption class="label">{{ t.structured }}</figcaption>
          <tw-code [label]="t.structured" [text]="structured" />
        </figure>
      } @else if (!blocks().length) {
        <p class="muted">{{ t.noContent }}</p>
      }
    }
  `,
  host: { class: 'stack' },
  styles: 'figure { overflow-wrap: anywhere } img, audio { max-width: 100%; border-radius: 8px }',
})
export class ResultView {
  readonly result = input.required<JsonObject>();
  readonly durationMs = input.required<number>();
  protected readonly t = texts;
  protected readonly format = format;
  protected readonly optionsOf = optionsOf;
  protected readonly limit = BLOCKS_SHOWN;
  protected readonly view = signal<'shown' | 'raw'>('shown');
  protected readonly blocks = computed(() => blocksOf(this.result()));
  protected readonly structured = computed(() => {
    const { structuredContent } = this.result();
    return structuredContent === undefined ? '' : format.json(structuredContent);
  });
}
