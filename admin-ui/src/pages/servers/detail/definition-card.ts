import { Component, input } from '@angular/core';
import { RouterLink } from '@angular/router';
import type { Server } from '../../../api';
import { Badges, tagLabels } from '../../../kit/badges';
import { texts as kindTexts } from '../kinds.texts';
import { commandLineOf } from '../target';
import { texts } from './detail.texts';

@Component({
  selector: 'tw-definition-card',
  imports: [Badges, RouterLink],
  template: `
    <h2>{{ t.definition }}</h2>
    @let one = server();
    @let connection = one.connection;
    <dl class="facts small">
      @if (connection.type === 'openapi' || connection.type === 'library') {
        <dt>{{ k.serverKind }}</dt>
        <dd>{{ k.serverKinds[connection.type] }}</dd>
      } @else {
        <dt>{{ t.transport }}</dt>
        <dd>{{ connection.type }}</dd>
      }
      @if (connection.type === 'stdio') {
        <dt>{{ t.command }}</dt>
        <dd class="mono">{{ commandLineOf(connection) }}</dd>
        <dt>{{ t.variables }}</dt>
        <dd><tw-badges [labels]="namesOf(connection.env)" /></dd>
      } @else if (connection.type !== 'library') {
        @if (connection.openapi; as rest) {
          <dt>{{ k.apiDescription }}</dt>
          <dd [class.mono]="rest.url">{{ rest.url ?? k.inline }}</dd>
          <dt>{{ k.baseUrl }}</dt>
          <dd [class.mono]="connection.url">{{ connection.url || k.fromDescription }}</dd>
          <dt>{{ k.security }}</dt>
          <dd>{{ rest.security ? k.securities[rest.security.type] : connection.oauth ? 'OAuth' : t.none }}</dd>
          <dt>{{ k.operations }}</dt>
          <dd><tw-badges [labels]="rest.operations.length ? rest.operations : [t.all]" /></dd>
          @if (rest.exceptOperations.length) {
            <dt>{{ k.exceptOperations }}</dt>
            <dd><tw-badges [labels]="rest.exceptOperations" /></dd>
          }
        } @else {
          <dt>{{ t.address }}</dt>
          <dd class="mono">{{ connection.url }}</dd>
        }
        @if (connection.managedProcess; as process) {
          <dt>{{ t.command }}</dt>
          <dd class="mono">{{ commandLineOf(process) }}</dd>
        }
        <dt>{{ t.headers }}</dt>
        <dd><tw-badges [labels]="namesOf(connection.headers)" /></dd>
      }
      <dt>{{ t.tags }}</dt>
      <dd><tw-badges [labels]="tagLabels(one.tags)" /></dd>
      @if (one.instances.length > 1) {
        <dt>{{ t.strategy }}</dt>
        <dd>{{ t.strategies[one.instanceSelectionStrategy] }}</dd>
      }
      <dt>{{ t.onChange }}</dt>
      <dd>{{ k.policies[one.review] }}</dd>
      <dt>{{ t.source }}</dt>
      <dd>{{ t.sources[one.inFile ? 'file' : 'hub'] }}</dd>
    </dl>
    <a routerLink="/calls" [queryParams]="{ server: one.name }">{{ t.seeCalls }}</a>
  `,
  host: { class: 'card stack' },
})
export class DefinitionCard {
  readonly server = input.required<Server>();
  protected readonly t = texts;
  protected readonly k = kindTexts;
  protected readonly tagLabels = tagLabels;
  protected readonly commandLineOf = commandLineOf;
  protected readonly namesOf = Object.keys;
}
