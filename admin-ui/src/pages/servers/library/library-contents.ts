import { Component, computed, inject, input } from '@angular/core';
import { MatButton } from '@angular/material/button';
import { deletePrompt, deleteResource, type Server } from '../../../api';
import { Session } from '../../../core/session';
import { Callout } from '../../../kit/callout';
import { Confirmation } from '../../../kit/confirmation';
import { Dialogs } from '../../../kit/dialogs';
import { Empty } from '../../../kit/empty';
import { Icon } from '../../../kit/icon';
import { Notices } from '../../../kit/notices';
import { RowMenu, type Command } from '../../../kit/row-menu';
import type { Library, Prompt, Resource } from './library';
import { texts } from './library.texts';
import { PromptDialog } from './prompt-dialog';
import { ResourceDialog } from './resource-dialog';

const DIALOG_WIDTH = 680;

/** A library's prompts and resources, from its definition, so that they can be edited while it is disabled. */
@Component({
  selector: 'tw-library-contents',
  imports: [Callout, Empty, Icon, MatButton, RowMenu],
  template: `
    @if (server().inFile && session.can('manage')) {
      <tw-callout tone="warn">{{ t.inFile }}</tw-callout>
    }
    @for (shelf of shelves(); track $index) {
      <section class="card flush">
        <header class="row spread">
          <h2>{{ shelf.heading }}</h2>
          @if (session.can('manage')) {
            <button matButton="outlined" type="button" (click)="shelf.add()">
              <tw-icon name="add" />{{ shelf.adding }}
            </button>
          }
        </header>
        @if (shelf.rows.length) {
          <ul class="items">
            @for (row of shelf.rows; track row.key) {
              <li class="row line">
                <div class="grow">
                  <code class="strong">{{ row.key }}</code>
                  <p class="muted small clamp">{{ row.about.slice(0, 400) }}</p>
                </div>
                <tw-row-menu [name]="row.key" [commands]="row.commands" />
              </li>
            }
          </ul>
        } @else {
          <tw-empty icon="file" [heading]="shelf.empty" [hint]="shelf.emptyHint" />
        }
      </section>
    }
  `,
  host: { class: 'stack' },
})
export class LibraryContents {
  readonly server = input.required<Server>();
  readonly library = input.required<Library>();
  private readonly dialogs = inject(Dialogs);
  private readonly notices = inject(Notices);
  private readonly confirmation = inject(Confirmation);
  private readonly prompts = computed(() => this.library().prompts);
  private readonly resources = computed(() => this.library().resources);
  protected readonly t = texts;
  protected readonly session = inject(Session);

  protected readonly shelves = computed(() => {
    const ref = this.server().id;
    const prompts = this.prompts().map((item) => ({
      key: item.name,
      about: item.description || item.template,
      commands: this.commandsOf(
        item.name,
        () => this.editPrompt(item),
        () => deletePrompt({ path: { ref, name: item.name } }),
      ),
    }));
    const resources = this.resources().map((item) => ({
      key: item.uri,
      about: item.description || item.content,
      commands: this.commandsOf(
        item.uri,
        () => this.editResource(item),
        () => deleteResource({ path: { ref, uri: item.uri } }),
      ),
    }));
    return [
      {
        heading: texts.prompts,
        adding: texts.addPrompt,
        empty: texts.noPrompts,
        emptyHint: texts.noPromptsHint,
        rows: prompts,
        add: () => this.editPrompt(),
      },
      {
        heading: texts.resources,
        adding: texts.addResource,
        empty: texts.noResources,
        emptyHint: texts.noResourcesHint,
        rows: resources,
        add: () => this.editResource(),
      },
    ];
  });

  private editPrompt(item?: Prompt): Promise<undefined> {
    return this.dialogs.open(PromptDialog, { server: this.server, items: this.prompts, item }, DIALOG_WIDTH);
  }

  private editResource(item?: Resource): Promise<undefined> {
    return this.dialogs.open(ResourceDialog, { server: this.server, items: this.resources, item }, DIALOG_WIDTH);
  }

  private commandsOf(key: string, edit: () => unknown, remove: () => Promise<unknown>): Command[] {
    if (!this.session.can('manage')) return [];
    const question = {
      heading: texts.ask(texts.remove, key),
      consequences: [texts.removeEffect],
      action: texts.remove,
    };
    return [
      { label: texts.edit, icon: 'edit', run: edit },
      {
        label: texts.remove,
        icon: 'delete',
        isDangerous: true,
        run: () => this.notices.attempt(async () => (await this.confirmation.ask(question)) && remove()),
      },
    ];
  }
}
