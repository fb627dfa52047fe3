import { FormGroup, Validators } from '@angular/forms';
import type { ServerForm } from '../../../api';
import { control, linesOf, millisecondsOf, numberControl, required, secondsControl } from '../../../kit/forms/controls';
import { limitsForm, limitsOf } from '../../../kit/forms/limits-form';
import { pairsControl, recordOf } from '../../../kit/forms/pairs-control';
import { remoteOf, type Connection, type Remote } from '../connection';
import { oauthForm, oauthOf } from './oauth-form';
import { openApiForm, openApiOf, shownOf } from './openapi-form';
import { perUserForm, perUserOf } from './per-user-form';

type Process = Pick<Extract<Connection, { type: 'stdio' }>, 'command' | 'args' | 'env' | 'cwd'>;

export type ProcessControls = ReturnType<typeof processControls>;
export type DefinitionForm = ReturnType<typeof definitionForm>;

export const BLANK: ServerForm = { name: '', connection: { type: 'stdio', command: '' } };

const processControls = (process?: Process) => ({
  command: control(process?.command ?? '', required),
  args: control(process?.args?.join('\n') ?? ''),
  env: pairsControl(process?.env),
  cwd: control(process?.cwd ?? ''),
});

/** An argument may be empty or hold a line break, which lines cannot show. So a list that was left alone is kept. */
export const listOf = (text: string, before: string[] = []): string[] =>
  text === before.join('\n') ? before : linesOf(text);

function processOf({ command, args, env, cwd }: ProcessControls, before?: Process): Process {
  return {
    command: command.value.trim(),
    args: listOf(args.value, before?.args),
    env: recordOf(env.value),
    cwd: cwd.value.trim() || undefined,
  };
}

/** It has the shape of the API's form, so that a refused field finds its control. */
export function definitionForm({ connection, options, ...server }: ServerForm) {
  const [local, remote] = [connection.type === 'stdio' ? connection : undefined, remoteOf(connection)];
  const form = new FormGroup({
    name: control(server.name, required),
    description: control(server.description ?? ''),
    enabled: control(server.enabled ?? true),
    tags: pairsControl(server.tags),
    review: control(server.review ?? 'accept'),
    connection: new FormGroup({
      type: control(connection.type),
      ...processControls(local),
      url: control(remote?.url ?? '', required),
      openapi: openApiForm(remote?.openapi),
      headers: pairsControl(remote?.headers),
      oauth: oauthForm(remote?.oauth),
      isManaged: control(remote?.managedProcess !== undefined),
      managedProcess: new FormGroup({
        ...processControls(remote?.managedProcess),
        readyPatterns: control(remote?.managedProcess?.readyPatterns?.join('\n') ?? ''),
      }),
      protocol: control(connection.protocol ?? 'auto'),
      sampling: control(connection.sampling ?? true),
      elicitation: control(connection.elicitation ?? true),
      maxConcurrency: numberControl(connection.maxConcurrency, Validators.min(1)),
    }),
    perUser: perUserForm(server.perUser),
    startOnDemand: control(server.startOnDemand ?? false),
    idleTimeoutMs: secondsControl(server.idleTimeoutMs),
    isolation: control(server.isolation ?? 'shared'),
    maxIsolated: numberControl(server.maxIsolated, Validators.min(1)),
    limits: limitsForm(server.limits),
    options: new FormGroup({
      timeout: secondsControl(options?.timeout),
      startTimeout: secondsControl(options?.startTimeout),
    }),
  });

  const { type, isManaged, command, env, url, openapi, headers, oauth, managedProcess } =
    form.controls.connection.controls;
  const perUser = form.controls.perUser.controls;
  function leaveOutTheHidden(): void {
    const [isLocal, isRest] = [type.value === 'stdio', type.value === 'openapi'];
    const isRemote = !isLocal && type.value !== 'library';
    // A REST service's description may name its address.
    url[isRest ? 'removeValidators' : 'addValidators'](required);
    for (const one of [command, env]) one[isLocal ? 'enable' : 'disable']();
    for (const one of [url, headers, oauth]) one[isRemote ? 'enable' : 'disable']();
    for (const [one, isShown] of shownOf(openapi)) one[isRest && isShown ? 'enable' : 'disable']();
    managedProcess[isRemote && isManaged.value ? 'enable' : 'disable']();
    perUser.env[isLocal && perUser.isOn.value ? 'enable' : 'disable']();
    perUser.headers[isRemote && perUser.isOn.value ? 'enable' : 'disable']();
  }
  for (const chooser of [
    type,
    isManaged,
    perUser.isOn,
    openapi.controls.source,
    openapi.controls.security.controls.type,
  ])
    (chooser.valueChanges as typeof type.valueChanges).subscribe(leaveOutTheHidden);
  leaveOutTheHidden();
  return form;
}

function connectionOf({ controls }: DefinitionForm['controls']['connection'], before: Connection): Connection {
  const [local, remote] = [before.type === 'stdio' ? before : undefined, remoteOf(before)];
  const type = controls.type.value;
  const shared = {
    literal: before.literal,
    roots: before.roots,
    protocol: controls.protocol.value,
    sampling: controls.sampling.value,
    elicitation: controls.elicitation.value,
    maxConcurrency: controls.maxConcurrency.value ?? undefined,
  };
  if (type === 'stdio') return { ...local, ...shared, type, ...processOf(controls, local) };
  if (type === 'library') return { ...(before.type === 'library' && before), ...shared, type };

  const [managed, managedBefore] = [controls.managedProcess.controls, remote?.managedProcess];
  const managedProcess: Remote['managedProcess'] = {
    ...managedBefore,
    ...processOf(managed, managedBefore),
    readyPatterns: listOf(managed.readyPatterns.value, managedBefore?.readyPatterns),
  };
  return {
    ...remote,
    ...shared,
    type,
    url: controls.url.value.trim(),
    openapi: type === 'openapi' ? openApiOf(controls.openapi, remote?.openapi) : undefined,
    headers: recordOf(controls.headers.value),
    oauth: oauthOf(controls.oauth, remote?.oauth),
    managedProcess: controls.isManaged.value ? managedProcess : undefined,
  };
}

/** What the form has no field for stays as it was. */
export function definitionOf(form: DefinitionForm, before: ServerForm): ServerForm {
  const { name, description, enabled, tags, review, startOnDemand, isolation, options, ...rest } = form.getRawValue();
  return {
    ...before,
    name: name.trim(),
    description,
    enabled,
    tags: recordOf(tags),
    review,
    connection: connectionOf(form.controls.connection, before.connection),
    perUser:
      rest.connection.type === 'library'
        ? undefined
        : perUserOf(form.controls.perUser, rest.connection.type === 'stdio'),
    startOnDemand,
    idleTimeoutMs: millisecondsOf(rest.idleTimeoutMs),
    isolation,
    maxIsolated: rest.maxIsolated ?? undefined,
    limits: limitsOf(form.controls.limits),
    options: {
      ...before.options,
      timeout: millisecondsOf(options.timeout),
      startTimeout: millisecondsOf(options.startTimeout),
    },
  };
}
