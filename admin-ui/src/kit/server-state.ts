import { Component, input } from '@angular/core';
import type { ServerStatus } from '../api';
import { defineTexts } from '../core/texts';
import { Badge, type Tone } from './badge';

export type ServerState = ServerStatus['state'];

export const stateTexts = defineTexts<{ states: Record<ServerState, string> }>(
  {
    states: {
      ready: 'Ready',
      idle: 'Idle',
      starting: 'Starting',
      unhealthy: 'Unhealthy',
      stopping: 'Stopping',
      'backing-off': 'Retrying',
      failed: 'Failed',
      'needs-value': 'Needs a value',
      'needs-sign-in': 'Needs sign-in',
      stopped: 'Stopped',
      disabled: 'Disabled',
    },
  },
  {
    states: {
      ready: '就绪',
      idle: '空闲',
      starting: '启动中',
      unhealthy: '无响应',
      stopping: '停止中',
      'backing-off': '等待重试',
      failed: '故障',
      'needs-value': '缺少变量',
      'needs-sign-in': '需要登录',
      stopped: '已停止',
      disabled: '已停用',
    },
  },
);

const TONES: Record<ServerState, Tone> = {
  ready: 'good',
  idle: 'accent',
  starting: 'accent',
  unhealthy: 'warn',
  stopping: 'neutral',
  'backing-off': 'warn',
  failed: 'bad',
  'needs-value': 'warn',
  'needs-sign-in': 'warn',
  stopped: 'neutral',
  disabled: 'neutral',
};

@Component({
  selector: 'tw-server-state',
  imports: [Badge],
  template: '<tw-badge class="dot" [tone]="tones[state()]">{{ t.states[state()] }}</tw-badge>',
})
export class ServerStateBadge {
  readonly state = input.required<ServerState>();
  protected readonly t = stateTexts;
  protected readonly tones = TONES;
}
