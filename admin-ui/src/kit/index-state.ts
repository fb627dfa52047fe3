import { Component, input } from '@angular/core';
import type { IndexStatus } from '../api';
import { format } from '../core/format';
import { defineTexts } from '../core/texts';
import { Badge, type Tone } from './badge';
import { Meter } from './meter';

const texts = defineTexts(
  {
    states: {
      off: 'Words only',
      loading: 'Loading the model',
      indexing: 'Indexing',
      ready: 'Ready',
      failing: 'Failing',
    },
    indexed: (done: string, all: string) => `${done} of ${all} indexed`,
    off: 'Embeddings are off, so search goes by words and not by meaning.',
  },
  {
    states: { off: '仅关键词', loading: '正在加载模型', indexing: '正在建立索引', ready: '就绪', failing: '故障' },
    indexed: (done, all) => `已索引 ${done}/${all}`,
    off: '向量嵌入已关闭，搜索仅按关键词，不按语义。',
  },
);

const TONES: Record<IndexStatus['state'], Tone> = {
  off: 'neutral',
  loading: 'accent',
  indexing: 'accent',
  ready: 'good',
  failing: 'bad',
};

/** How far search by meaning has come. */
@Component({
  selector: 'tw-index-state',
  imports: [Badge, Meter],
  template: `
    @let status = index();
    <div class="row spread">
      <tw-badge class="dot" [tone]="tones[status.state]">{{ t.states[status.state] }}</tw-badge>
      @if (status.state !== 'off') {
        <span class="muted small">{{ t.indexed(format.count(status.indexed), format.count(status.total)) }}</span>
      }
    </div>
    @if (status.state === 'off') {
      <p class="muted small">{{ t.off }}</p>
    } @else {
      <tw-meter [share]="status.total ? status.indexed / status.total : 0" />
      <p class="muted small">{{ status.model }}</p>
      @if (status.detail) {
        <p class="small" lang="en">{{ status.detail }}</p>
      }
    }
  `,
  host: { class: 'stack tight' },
})
export class IndexState {
  readonly index = input.required<IndexStatus>();
  protected readonly t = texts;
  protected readonly tones = TONES;
  protected readonly format = format;
}
