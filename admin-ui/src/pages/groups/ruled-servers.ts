import { Component, computed, input, signal } from '@angular/core';
import { listServerCatalog } from '../../api';
import { allPages, load } from '../../core/load';
import { LoadState } from '../../kit/load-state';
import { texts } from './groups.texts';
import { barOf, selectsTool, type Rule } from './members';

/** The servers that a rule takes in now. Each opens to show the tools that it takes of it. */
@Component({
  selector: 'tw-ruled-servers',
  imports: [LoadState],
  template: `
    <p class="row small">
      <span class="muted">{{ servers().length ? t.takesIn : t.takesNone }}</span>
      @for (server of servers(); track server) {
        <button
          type="button"
          class="link"
          [class.strong]="open() === server"
          [attr.aria-expanded]="open() === server"
          (click)="chosen.set(open() === server ? undefined : server)"
        >
          {{ server }}
        </button>
      }
    </p>
    @if (open(); as server) {
      <tw-load-state [of]="tools" />
      @if (tools.value() && !tools.isLoading()) {
        <p class="small" role="status">
          <span class="muted">{{ t.takenOf(server, taken().length, tools.value()?.length ?? 0) }}</span>&ngsp;
          <code>{{ taken().join(', ') }}</code>
        </p>
      }
    }
  `,
  host: { class: 'stack tight' },
  styles: '.link { min-width: 24px; min-height: 24px; overflow-wrap: anywhere } .row { gap: 0 12px }',
})
export class RuledServers {
  readonly rule = input.required<Rule>();
  readonly servers = input.required<string[]>();
  protected readonly t = texts;
  protected readonly chosen = signal<string | undefined>(undefined);
  protected readonly open = computed(() => this.servers().find((server) => server === this.chosen()));

  protected readonly tools = load((stop) => {
    const ref = this.open();
    return ref === undefined
      ? undefined
      : allPages((query) => listServerCatalog({ path: { ref }, query, signal: stop }));
  }, 'change');

  protected readonly taken = computed(() =>
    (this.tools.value() ?? [])
      .filter((tool) => tool.enabled && selectsTool(this.rule().tools, tool.ownName) && !barOf(this.rule(), tool))
      .map(({ ownName }) => ownName),
  );
}
