import { Component, computed } from '@angular/core';
import { PageHeader } from '../../kit/page-header';
import { Tabs } from '../../kit/tabs';
import { texts } from './tools.texts';

@Component({
  selector: 'tw-tools-page',
  imports: [PageHeader, Tabs],
  template: `
    <tw-page-header [heading]="t.tools" [lead]="t.lead" />
    <tw-tabs [label]="t.tools" [tabs]="tabs()" />
  `,
  host: { class: 'stack tight' },
})
export class ToolsPage {
  protected readonly t = texts;
  protected readonly tabs = computed(() => [
    { link: '.', label: texts.tools },
    { link: 'search', label: texts.searchTrial },
    { link: 'playground', label: texts.playground },
    { link: 'prompts', label: texts.prompts },
    { link: 'resources', label: texts.resources },
    { link: 'templates', label: texts.templates },
  ]);
}
