import { Component, input } from '@angular/core';
import type { FormControl } from '@angular/forms';
import { controlState } from '../../../kit/forms/control-state';
import { Field } from '../../../kit/forms/field';
import { optionsOf, Select } from '../../../kit/forms/select';
import { Toggle } from '../../../kit/forms/toggle';
import { texts } from '../kinds.texts';
import { texts as editorTexts } from './editor.texts';
import { isNamed, type OpenApiForm } from './openapi-form';

@Component({
  selector: 'tw-openapi-fields',
  imports: [Field, Select, Toggle],
  template: `
    @let fields = form().controls;
    <tw-select [label]="t.apiDescription" [options]="optionsOf(t.sources)" [control]="fields.source" />
    @if (value().source === 'url') {
      <tw-field
        mono
        placeholder="https://example.com/openapi.json"
        [label]="t.descriptionUrl"
        [hint]="t.descriptionUrlHint"
        [control]="fields.url"
      />
    } @else {
      <tw-field
        mono
        type="area"
        [rows]="6"
        [label]="t.descriptionText"
        [hint]="t.descriptionTextHint"
        [control]="fields.schema"
      />
    }
    <tw-field mono [label]="t.baseUrl" [hint]="t.baseUrlHint" [placeholder]="t.fromDescription" [control]="baseUrl()" />
    @let security = fields.security.controls;
    @let type = value().security.type;
    <div class="columns">
      <tw-select
        [label]="t.security"
        [hint]="type === 'none' ? t.oauthBelow : ''"
        [options]="optionsOf(t.securities)"
        [control]="security.type"
      />
      @if (isNamed(type)) {
        <tw-field mono [label]="t.secretNames[type]" [control]="security.name" />
      }
    </div>
    @if (type !== 'none') {
      <tw-field
        type="password"
        autocomplete="new-password"
        [label]="t.secrets[type]"
        [hint]="e.secretHint"
        [control]="security.value"
      />
    }
    <div class="columns">
      <tw-field
        mono
        type="area"
        [label]="t.operations"
        [hint]="t.operationsHint"
        [placeholder]="t.all"
        [control]="fields.operations"
      />
      <tw-field
        mono
        type="area"
        [label]="t.exceptOperations"
        [hint]="t.exceptOperationsHint"
        [control]="fields.exceptOperations"
      />
    </div>
    <tw-toggle [label]="t.externalRefs" [hint]="t.externalRefsHint" [control]="fields.externalRefs" />
  `,
  host: { class: 'stack' },
})
export class OpenApiFields {
  readonly form = input.required<OpenApiForm>();
  readonly baseUrl = input.required<FormControl<string>>();
  protected readonly t = texts;
  protected readonly e = editorTexts;
  protected readonly optionsOf = optionsOf;
  protected readonly isNamed = isNamed;
  protected readonly value = controlState(() => this.form()).value;
}
