import { Component, computed, input, model, signal } from '@angular/core';
import { MatIconButton } from '@angular/material/button';
import { MatCheckbox } from '@angular/material/checkbox';
import { listServerCatalog, type CatalogEntry } from '../../api';
import { allPages, load } from '../../core/load';
import { Badge } from '../../kit/badge';
import { Empty } from '../../kit/empty';
import { optionsOf } from '../../kit/forms/select';
import { Icon } from '../../kit/icon';
import { LoadState } from '../../kit/load-state';
import { Search } from '../../kit/search';
import { Segments } from '../../kit/segments';
import { toggled } from '../../kit/toggled';
import { texts } from './groups.texts';
import { barOf, isPattern, selectsTool, withSelection, type Member, type MemberKind } from './members';

const SHOWN = 100;

/** Which of a server's tools, prompts or resources a group takes. */
@Component({
  selector: 'tw-item-picker',
  imports: [Badge, Empty, Icon, LoadState, MatCheckbox, MatIconButton, Search, Segments],
  templateUrl: 'item-picker.html',
  host: { class: 'stack tight' },
  styles: `
    .items {
      --mat-checkbox-disabled-label-color: var(--text);
      max-height: 360px;
      overflow-y: auto;
      border: 1px solid var(--line);
      border-radius: 8px;
    }
    .items.items.items > li {
      padding: 6px 8px;
    }
    .clamp {
      -webkit-line-clamp: 1;
    }
    [aria-pressed='true'] {
      background: var(--accent-soft);
      color: var(--accent);
    }
  `,
})
export class ItemPicker {
  readonly member = model.required<Member>();
  readonly kind = input.required<MemberKind>();
  readonly mayPin = input.required<boolean>();
  private readonly server = computed(() => this.member().server);
  protected readonly t = texts;
  protected readonly optionsOf = optionsOf;
  protected readonly limit = SHOWN;
  protected readonly wanted = signal('');
  protected readonly selection = computed(() => this.member()[this.kind()]);

  protected readonly entries = load(async (stop) => {
    const [path, asked] = [{ ref: this.server() }, this.kind()];
    const kinds: CatalogEntry['kind'][] = asked === 'resources' ? [asked, 'resourceTemplates'] : [asked];
    const lists = kinds.map((kind) =>
      allPages((page) => listServerCatalog({ path, query: { ...page, kind }, signal: stop })),
    );
    return (await Promise.all(lists)).flat();
  });
  private readonly keys = computed(() => new Set(this.entries.value()?.map(({ ownName }) => ownName)));

  protected readonly matches = computed(() => {
    const wanted = this.wanted().toLowerCase();
    return (
      this.entries
        .value()
        ?.filter(({ ownName, description }) => `${ownName} ${description}`.toLowerCase().includes(wanted)) ?? []
    );
  });

  protected readonly unlisted = computed(() => {
    const [selection, pinned] = [this.selection(), this.kind() === 'tools' ? this.member().pinnedTools : []];
    const names = selection === 'all' ? [] : selection.filter((name) => this.kind() !== 'tools' || !isPattern(name));
    return [...new Set([...names, ...pinned])].filter((key) => !this.keys().has(key));
  });

  protected isTicked(key: string): boolean {
    const selection = this.selection();
    return selection === 'all' || selection.includes(key) || this.isByPattern(key);
  }

  /** A tick cannot take such a tool out. An exception can. */
  protected isByPattern(key: string): boolean {
    const selection = this.selection();
    return this.kind() === 'tools' && selection !== 'all' && !selection.includes(key) && selectsTool(selection, key);
  }

  protected barOf(entry: CatalogEntry): ReturnType<typeof barOf> {
    return entry.kind === 'tools' && this.isTicked(entry.ownName) ? barOf(this.member(), entry) : undefined;
  }

  protected select(selection: Member['tools']): void {
    this.member.update((member) => withSelection(member, this.kind(), selection));
  }

  protected tick(key: string): void {
    const selection = this.selection();
    this.select(toggled(selection === 'all' ? [...this.keys()] : selection, key));
  }

  protected pin(key: string): void {
    if (!this.isTicked(key)) this.tick(key);
    this.member.update((member) => ({ ...member, pinnedTools: toggled(member.pinnedTools, key) }));
  }

  protected drop(key: string): void {
    const selection = this.selection();
    if (selection === 'all' || this.isByPattern(key)) this.pin(key);
    else this.select(selection.filter((one) => one !== key));
  }
}
