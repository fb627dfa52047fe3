import { Component, input } from '@angular/core';
import { Field } from '../../../kit/forms/field';
import { optionsOf, Select } from '../../../kit/forms/select';
import { RedirectAddress } from '../../../kit/redirect-address';
import { texts } from './credentials.texts';
import type { OAuthForm } from './oauth-form';

@Component({
  selector: 'tw-oauth-fields',
  imports: [Field, RedirectAddress, Select],
  template: `
    @let fields = form().controls;
    <details class="card">
      <summary>{{ t.oauth }}</summary>
      <div class="stack">
        <p class="muted">{{ t.oauthLead }}</p>
        <tw-redirect-address path="/oauth/callback" [hint]="t.redirectHint" />
        <div class="columns">
          <tw-select [label]="t.grant" [options]="optionsOf(t.grants, t.grantHints)" [control]="fields.grant" />
          <tw-field mono [label]="t.scopes" [hint]="t.scopesHint" [control]="fields.scopes" />
        </div>
        <div class="columns">
          <tw-field mono [label]="t.clientId" [hint]="t.clientIdHint" [control]="fields.clientId" />
          <tw-field
            type="password"
            autocomplete="new-password"
            [label]="t.clientSecret"
            [hint]="t.clientSecretHint"
            [control]="fields.clientSecret"
          />
        </div>
        <tw-field mono type="area" [label]="t.privateKey" [hint]="t.privateKeyHint" [control]="fields.privateKey" />
        <div class="columns">
          <tw-field mono [label]="t.issuer" [placeholder]="t.found" [control]="fields.issuer" />
          <tw-field mono [label]="t.resource" [placeholder]="t.found" [control]="fields.resource" />
        </div>
        <div class="columns">
          <tw-field
            mono
            [label]="t.authorizationEndpoint"
            [placeholder]="t.found"
            [control]="fields.authorizationEndpoint"
          />
          <tw-field mono [label]="t.tokenEndpoint" [placeholder]="t.found" [control]="fields.tokenEndpoint" />
        </div>
        <tw-field mono [label]="t.redirectUri" [hint]="t.redirectUriHint" [control]="fields.redirectUri" />
      </div>
    </details>
  `,
})
export class OAuthFields {
  readonly form = input.required<OAuthForm>();
  protected readonly t = texts;
  protected readonly optionsOf = optionsOf;
}
