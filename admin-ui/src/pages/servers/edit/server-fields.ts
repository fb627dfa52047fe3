import { Component, input } from '@angular/core';
import { controlState } from '../../../kit/forms/control-state';
import { Field } from '../../../kit/forms/field';
import { Limits } from '../../../kit/forms/limits';
import { Pairs } from '../../../kit/forms/pairs';
import { optionsOf, Select } from '../../../kit/forms/select';
import { Toggle } from '../../../kit/forms/toggle';
import { texts as credentialTexts } from './credentials.texts';
import { DeclaredFields } from './declared-fields';
import { texts } from './editor.texts';
import { OAuthFields } from './oauth-fields';
import { ProcessFields } from './process-fields';
import type { DefinitionForm } from './server-form';

@Component({
  selector: 'tw-server-fields',
  imports: [DeclaredFields, Field, Limits, OAuthFields, Pairs, ProcessFields, Select, Toggle],
  templateUrl: 'server-fields.html',
  host: { class: 'stack' },
})
export class ServerFields {
  readonly form = input.required<DefinitionForm>();
  protected readonly t = texts;
  protected readonly c = credentialTexts;
  protected readonly optionsOf = optionsOf;
  protected readonly value = controlState(() => this.form()).value;
}
