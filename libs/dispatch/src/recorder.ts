import { Injectable } from '@nestjs/common';
import { CallLog, Counters, type Call, type Outcome } from '@toolway/activity';
import { Logger } from '@toolway/environment';
import { RpcCode, RpcError, type JsonText, type Reply } from '@toolway/protocol';
import { SettingsService } from '@toolway/settings';
import { idsOf } from '@toolway/tracing';
import type { Context } from './context.ts';

const OUTCOMES = new Map<number, Outcome>([
  [RpcCode.InvalidParams, 'refused'],
  [RpcCode.ResourceNotFound, 'refused'],
  [RpcCode.HeaderMismatch, 'refused'],
  [RpcCode.NotConnected, 'refused'],
  [RpcCode.Limited, 'limited'],
  [RpcCode.ServerUnavailable, 'unavailable'],
  [RpcCode.TimedOut, 'timeout'],
  [RpcCode.Cancelled, 'cancelled'],
]);

const SERVERS_FAULTS = new Set<Outcome>(['error', 'timeout', 'unavailable']);
const MAX_FAILURES_LOGGED_PER_SECOND = 10;

export function outcomeOfReply({ kind, value }: Reply): Outcome {
  if (kind === 'error') return 'error';
  if (value.resultType === 'input_required') return 'input_required';
  return value.isError === true ? 'tool_error' : 'ok';
}

export const outcomeOfError = (error: unknown): Outcome =>
  (error instanceof RpcError ? OUTCOMES.get(error.code) : undefined) ?? 'error';

export const codeOfReply = ({ kind, value }: Reply): number | undefined =>
  kind === 'error' && typeof value.code === 'number' ? value.code : undefined;

export const codeOfError = (error: unknown): number => (error instanceof RpcError ? error.code : RpcCode.InternalError);

/** The last step of every call. */
@Injectable()
export class Recorder {
  private failures = { second: 0, count: 0 };

  constructor(
    private readonly callLog: CallLog,
    private readonly counters: Counters,
    private readonly settings: SettingsService,
    private readonly logger: Logger,
  ) {}

  /** `began` is on the clock of `performance.now()`. */
  record(
    context: Context,
    what: Pick<Call, 'kind' | 'server' | 'instanceId' | 'name' | 'errorCode'>,
    began: number,
    outcome: Outcome,
    request?: JsonText,
    response?: JsonText,
  ) {
    const { kind, server, instanceId, name, errorCode } = what;
    const { principal, endpoint, session } = context;
    const durationMs = performance.now() - began;
    // Rounded down, so that a call never begins before one that had ended by then.
    const at = Date.now() - Math.floor(durationMs);
    const call = {
      at,
      durationMs,
      outcome,
      errorCode,
      principal,
      endpoint: endpoint.path,
      server,
      instanceId,
      kind,
      name,
    };
    this.callLog.record(call, this.settings.current['calls.storePayloads'] ? request : undefined, response);
    this.counters.countCall(call);
    if (!server) return;
    if (session) session.calls++;
    const level = SERVERS_FAULTS.has(outcome) && this.hasRoomInLog() ? 'info' : 'debug';
    if (this.logger.isLevelEnabled(level)) {
      const facts = { session: session?.label, server: server.name, [kind]: name, outcome, ms: Math.round(durationMs) };
      const reason = outcome === 'cancelled' ? context.signal.reason : undefined;
      this.logger[level]({ ...idsOf(context), ...facts, reason }, 'Called');
    }
  }

  /** A server that is down under load must not flood the log. The call log has every failure. */
  private hasRoomInLog(): boolean {
    const second = Math.floor(Date.now() / 1000);
    if (second !== this.failures.second) this.failures = { second, count: 0 };
    return ++this.failures.count <= MAX_FAILURES_LOGGED_PER_SECOND;
  }
}
