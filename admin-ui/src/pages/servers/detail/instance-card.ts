import { Component, computed, inject, input } from '@angular/core';
import { deleteInstance, type Instance, type Server } from '../../../api';
import { format } from '../../../core/format';
import { Live } from '../../../core/live';
import { Session } from '../../../core/session';
import { Ago } from '../../../kit/ago';
import { Badges, tagLabels } from '../../../kit/badges';
import { Chart, type Plot } from '../../../kit/chart';
import { Confirmation } from '../../../kit/confirmation';
import { Dialogs } from '../../../kit/dialogs';
import { Notices } from '../../../kit/notices';
import { RowMenu, type Command } from '../../../kit/row-menu';
import { ServerStateBadge } from '../../../kit/server-state';
import { ServerCommands } from '../server-commands';
import { texts } from './detail.texts';
import { InstanceDialog } from './instance-dialog';

const MIB = 2 ** 20;

function usagePlot({ usage }: Instance, label: string, values: number[], show: Plot['format']) {
  const latest = show(values.at(-1) ?? 0);
  const labels = usage.map(({ at }) => format.second(at));
  const plot: Plot = {
    type: 'line',
    labels,
    series: [{ label, tone: 'accent', values }],
    format: show,
    summary: `${label}: ${latest}`,
  };
  return { label, latest, plot };
}

@Component({
  selector: 'tw-instance-card',
  imports: [Ago, Badges, Chart, RowMenu, ServerStateBadge],
  template: `
    @let one = instance();
    <div class="row line spread">
      <div class="row">
        <h3>{{ name() }}</h3>
        <tw-server-state [state]="one.state" />
        @if (one.phase; as phase) {
          <span class="muted small">{{ t.phases[phase] }}</span>
        }
        @if (tags().length) {
          <tw-badges [labels]="tags()" />
        }
      </div>
      <tw-row-menu [name]="name()" [commands]="commands()" />
    </div>
    <dl>
      <div>
        <dt>{{ t.pid }}</dt>
        <dd>{{ one.pid ?? '–' }}</dd>
      </div>
      <div>
        <dt>{{ t.since }}</dt>
        <dd><tw-ago otherwise="–" [at]="one.readyAt" /></dd>
      </div>
      <div>
        <dt>{{ t.restarts }}</dt>
        <dd>{{ one.restarts }}</dd>
      </div>
      <div>
        <dt>{{ t.inFlight }}</dt>
        <dd>{{ one.callsInFlight }}</dd>
      </div>
    </dl>
    @if (one.usage.length) {
      <div class="columns">
        @for (chart of charts(); track $index) {
          <tw-chart [plot]="chart.plot">
            <p class="small">
              <span class="muted">{{ chart.label }}</span>&ngsp;<strong>{{ chart.latest }}</strong>
            </p>
          </tw-chart>
        }
      </div>
    } @else if (one.pid) {
      <p class="muted small">{{ t.noUsage }}</p>
    }
  `,
  host: { class: 'card stack', role: 'group', '[attr.aria-label]': 'name()' },
  styles: `
    :host {
      --chart-height: 120px;
    }
    dl {
      display: flex;
      flex-wrap: wrap;
      gap: 12px 32px;
    }
    dt {
      color: var(--muted);
      font-size: 0.75rem;
    }
  `,
})
export class InstanceCard {
  readonly server = input.required<Server>();
  readonly instance = input.required<Instance>();
  private readonly session = inject(Session);
  private readonly dialogs = inject(Dialogs);
  private readonly notices = inject(Notices);
  private readonly confirmation = inject(Confirmation);
  private readonly serverCommands = inject(ServerCommands);
  private readonly replicas = inject(Live).replicas;
  protected readonly t = texts;
  protected readonly name = computed(() => {
    const { id, displayName, replica } = this.instance();
    return (displayName ?? texts.instanceNamed(id)) + (this.replicas().length > 0 ? ` · ${replica}` : '');
  });
  protected readonly tags = computed(() => tagLabels(this.instance().tags));

  protected readonly charts = computed(() => {
    const instance = this.instance();
    const cpu = instance.usage.map(({ cpuPercent }) => cpuPercent);
    const memory = instance.usage.map(({ residentBytes }) => residentBytes / MIB);
    return [
      usagePlot(instance, texts.cpu, cpu, (percent) => format.percent(percent / 100)),
      usagePlot(instance, texts.memory, memory, (mebibytes) => format.bytes(mebibytes * MIB)),
    ];
  });

  protected readonly commands = computed((): Command[] => {
    const [server, instance, mayEdit] = [this.server(), this.instance(), this.session.can('manage')];
    return [
      ...this.serverCommands.running(server, instance),
      {
        label: texts.edit,
        icon: 'edit',
        isOffered: mayEdit,
        run: () => this.dialogs.open(InstanceDialog, { server, id: instance.id }),
      },
      {
        label: texts.remove,
        icon: 'delete',
        isDangerous: true,
        isOffered: mayEdit && server.instances.length > 1,
        run: () => this.remove(),
      },
    ];
  });

  private remove(): Promise<boolean> {
    const path = { ref: this.server().id, instance: this.instance().id };
    const question = {
      heading: texts.removeInstance(path.instance),
      consequences: [texts.removeEffect],
      action: texts.remove,
    };
    return this.notices.attempt(async () => (await this.confirmation.ask(question)) && deleteInstance({ path }));
  }
}
