import type { SettingKey } from '@toolway/settings';
import type { DeclaredSettings } from '../declarations.ts';
import type { Findings, Place } from '../findings.ts';
import type { Item } from '../item.ts';
import { attempt } from './read-section.ts';

/** Collects the settings of a file, so that a bad one affects only itself. */
export class SettingsReader implements DeclaredSettings {
  readonly values = new Map<SettingKey, unknown>();
  readonly held = new Set<SettingKey>();
  readonly implied = new Set<SettingKey>();
  readonly places = new Map<SettingKey, Place>();

  constructor(private readonly findings: Findings) {}

  /** Runs `read`, and on a fault leaves these settings as they are. */
  guarded(item: Item, keys: readonly SettingKey[], read: () => void): void {
    attempt(read, (fault) => {
      this.findings.problem(fault.place, `${fault.message}. It is skipped; any earlier value stays.`);
      item.dismiss();
      for (const key of keys) this.held.add(key);
    });
  }

  set(key: SettingKey, item: Item, read: () => unknown): void {
    this.guarded(item, [key], () => {
      if (item.isUnset) return;
      this.values.set(key, read());
      this.implied.delete(key);
      this.places.set(key, { line: item.line, column: item.column });
    });
  }

  states(key: SettingKey): boolean {
    return this.values.has(key) || this.held.has(key);
  }

  /** From another program's spelling, which yields to ours. */
  fill(key: SettingKey, item: Item, read: (item: Item) => unknown): void {
    if (!this.states(key)) this.set(key, item, () => read(item));
  }

  imply(key: SettingKey, value: unknown): void {
    this.values.set(key, value);
    this.implied.add(key);
  }
}
