import { Component, input } from '@angular/core';
import { MatIconButton } from '@angular/material/button';
import { MatMenu, MatMenuContent, MatMenuItem, MatMenuTrigger } from '@angular/material/menu';
import { words } from '../core/texts';
import { Icon, type IconName } from './icon';

export interface Command {
  label: string;
  icon: IconName;
  run: () => unknown;
  isOffered?: boolean;
  isDangerous?: boolean;
}

/** What can be done with one item. With nothing on offer, there is no button. */
@Component({
  selector: 'tw-row-menu',
  imports: [Icon, MatIconButton, MatMenu, MatMenuContent, MatMenuItem, MatMenuTrigger],
  template: `
    @if (offered().length) {
      <button matIconButton type="button" [attr.aria-label]="t.actionsFor(name())" [matMenuTriggerFor]="menu">
        <tw-icon name="more" />
      </button>
    }
    <mat-menu #menu xPosition="before">
      <ng-template matMenuContent>
        @for (command of offered(); track command.label) {
          <button mat-menu-item type="button" [class.danger]="command.isDangerous" (click)="command.run()">
            <tw-icon [name]="command.icon" />{{ command.label }}
          </button>
        }
      </ng-template>
    </mat-menu>
  `,
  styles: ':host { display: inline-flex; vertical-align: middle }',
})
export class RowMenu {
  readonly name = input.required<string>();
  readonly commands = input.required<Command[]>();
  protected readonly t = words;

  protected offered(): Command[] {
    return this.commands().filter(({ isOffered = true }) => isOffered);
  }
}
