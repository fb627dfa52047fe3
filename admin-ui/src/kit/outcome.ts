import { Component, input } from '@angular/core';
import type { Call } from '../api';
import { defineTexts } from '../core/texts';
import { Badge, type Tone } from './badge';

export const outcomeTexts = defineTexts<{ outcomes: Record<Call['outcome'], string> }>(
  {
    outcomes: {
      ok: 'OK',
      input_required: 'Input needed',
      cancelled: 'Cancelled',
      tool_error: 'Tool error',
      error: 'Server error',
      refused: 'Refused',
      limited: 'Over a limit',
      unavailable: 'Unavailable',
      timeout: 'Timed out',
    },
  },
  {
    outcomes: {
      ok: '成功',
      input_required: '需要输入',
      cancelled: '已取消',
      tool_error: '工具报错',
      error: '服务器错误',
      refused: '已拒绝',
      limited: '超出限额',
      unavailable: '不可用',
      timeout: '超时',
    },
  },
);

const TONES: Record<Call['outcome'], Tone> = {
  ok: 'good',
  input_required: 'accent',
  cancelled: 'neutral',
  tool_error: 'bad',
  error: 'bad',
  refused: 'warn',
  limited: 'warn',
  unavailable: 'bad',
  timeout: 'bad',
};

@Component({
  selector: 'tw-outcome',
  imports: [Badge],
  template: '<tw-badge class="dot" [tone]="tones[outcome()]">{{ t.outcomes[outcome()] }}</tw-badge>',
})
export class Outcome {
  readonly outcome = input.required<Call['outcome']>();
  protected readonly t = outcomeTexts;
  protected readonly tones = TONES;
}
