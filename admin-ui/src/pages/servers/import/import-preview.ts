import { afterNextRender, Component, ElementRef, inject, input, model } from '@angular/core';
import { MatCheckbox } from '@angular/material/checkbox';
import type { ImportItem, ImportResult } from '../../../api';
import { Badge, type Tone } from '../../../kit/badge';
import { Callout } from '../../../kit/callout';
import { Table } from '../../../kit/table';
import { toggled } from '../../../kit/toggled';
import { texts } from './import.texts';

const TONES: Record<ImportItem['action'], Tone> = { add: 'good', change: 'warn', same: 'neutral', skip: 'neutral' };
const KINDS = ['server', 'group', 'user', 'team', 'key', 'setting'] as const;

export const isChange = ({ action }: ImportItem): boolean => action === 'add' || action === 'change';

/** What an import would do, with a box to leave each server out. */
@Component({
  selector: 'tw-import-preview',
  imports: [Badge, Callout, MatCheckbox, Table],
  template: `
    @for (remarks of [result().problems, result().notes]; track $index) {
      @if (remarks.length) {
        <tw-callout [tone]="$first ? 'warn' : 'neutral'">
          @for (remark of remarks; track $index) {
            <p lang="en">{{ remark }}</p>
          }
        </tw-callout>
      }
    }
    @if (result().items.length) {
      <section class="card flush">
        <header class="row spread">
          <h2>{{ t.preview }}</h2>
          <span class="muted small">{{ t.readAs(result().dialect) }}</span>
        </header>
        <table twTable [attr.aria-label]="t.preview">
          <thead>
            <tr>
              <th>{{ t.item }}</th>
              <th>{{ t.change }}</th>
              <th>{{ t.details }}</th>
            </tr>
          </thead>
          <tbody>
            @for (item of result().items; track $index) {
              <tr>
                <td class="item">
                  <div class="row line">
                    @if (item.kind === 'server' && isChange(item)) {
                      <mat-checkbox
                        [aria-label]="t.include(item.name)"
                        [checked]="!leftOut().includes(item.name)"
                        (change)="toggle(item.name)"
                      />
                    }
                    <div>
                      <strong>{{ item.name }}</strong>
                      <p class="muted small">{{ kindOf(item) }}</p>
                    </div>
                  </div>
                </td>
                <td>
                  <tw-badge [tone]="tones[item.action]">{{ t.outcomes[item.action] }}</tw-badge>
                </td>
                <td class="wide">
                  <code>{{ item.target }}</code>
                  <p class="muted small" lang="en">{{ item.reason ?? item.changed.join(', ') }}</p>
                </td>
              </tr>
            }
          </tbody>
        </table>
      </section>
    }
    @if (leftOut().length) {
      <p class="muted">{{ t.onlyServers }}</p>
    }
  `,
  host: { class: 'stack' },
  styles: '.item { min-width: 200px }',
})
export class ImportPreview {
  readonly result = input.required<ImportResult>();
  readonly leftOut = model.required<string[]>();
  protected readonly t = texts;
  protected readonly tones = TONES;
  protected readonly isChange = isChange;

  constructor() {
    const host = inject<ElementRef<HTMLElement>>(ElementRef).nativeElement;
    afterNextRender(() => host.scrollIntoView({ block: 'nearest' }));
  }

  protected kindOf({ kind }: ImportItem): string {
    const known = KINDS.find((one) => one === kind);
    return known ? texts[known] : kind;
  }

  protected toggle(name: string): void {
    this.leftOut.update((names) => toggled(names, name));
  }
}
