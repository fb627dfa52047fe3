import { Component, input } from '@angular/core';
import { controlState } from '../../../kit/forms/control-state';
import { Field } from '../../../kit/forms/field';
import { Limits } from '../../../kit/forms/limits';
import { Pairs } from '../../../kit/forms/pairs';
import { optionsOf, Select } from '../../../kit/forms/select';
import { Toggle } from '../../../kit/forms/toggle';
import { Segments } from '../../../kit/segments';
import { kindOf, type Connection, type ServerKind } from '../connection';
import { texts as kindTexts } from '../kinds.texts';
import { texts as credentialTexts } from './credentials.texts';
import { DeclaredFields } from './declared-fields';
import { texts } from './editor.texts';
import { OAuthFields } from './oauth-fields';
import { OpenApiFields } from './openapi-fields';
import { ProcessFields } from './process-fields';
import type { DefinitionForm } from './server-form';

@Component({
  selector: 'tw-server-fields',
  imports: [DeclaredFields, Field, Limits, OAuthFields, OpenApiFields, Pairs, ProcessFields, Segments, Select, Toggle],
  templateUrl: 'server-fields.html',
  host: { class: 'stack' },
})
export class ServerFields {
  readonly form = input.required<DefinitionForm>();
  protected readonly t = texts;
  protected readonly c = credentialTexts;
  protected readonly k = kindTexts;
  protected readonly kindOf = kindOf;
  protected readonly optionsOf = optionsOf;
  protected readonly value = controlState(() => this.form()).value;
  /** To which a return to the kind `mcp` comes back. */
  private transport: Connection['type'] = 'stdio';

  protected setKind(kind: ServerKind): void {
    const { type } = this.form().controls.connection.controls;
    if (kindOf(type.value) === 'mcp') this.transport = type.value;
    type.markAsDirty();
    type.setValue(kind === 'mcp' ? this.transport : kind);
  }
}
