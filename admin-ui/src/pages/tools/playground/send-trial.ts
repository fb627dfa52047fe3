import { getPrompt, readResource, streamToolCall, type CatalogEntry, type Problem } from '../../../api';
import { Failure } from '../../../core/failure';
import type { JsonObject } from './json';

export interface Progress {
  progress: number;
  total?: number;
  message?: string;
}

export interface Trial {
  entry: CatalogEntry;
  /** Arguments as valid JSON, or a resource's URI. */
  input: string;
  /** What its instance must have. */
  tags: Record<string, string>;
  signal: AbortSignal;
  onProgress: (progress: Progress) => void;
}

const withArguments = (input: string) => (body: unknown) =>
  `${JSON.stringify(body).slice(0, -1)},"arguments":${input}}`;

async function callTool({ entry: { name }, input, tags, signal, onProgress }: Trial): Promise<JsonObject> {
  let outcome: JsonObject | Failure = new Failure('unreachable');
  const { stream } = await streamToolCall({
    body: { name, tags },
    bodySerializer: withArguments(input),
    signal,
    // A call must never be sent twice.
    sseMaxRetryAttempts: 1,
    onSseError: (error) => {
      if (error instanceof Failure) outcome = error;
    },
    onSseEvent: ({ event, data }: { event?: string; data: unknown }) => {
      if (event === 'progress') onProgress(data as Progress);
      if (event === 'result') outcome = data as JsonObject;
      if (event === 'problem') outcome = Failure.ofProblem(data as Problem);
    },
  });
  while (!(await stream.next()).done);
  if (outcome instanceof Failure) throw outcome;
  return outcome;
}

export function sendTrial(trial: Trial): Promise<JsonObject> {
  const { entry, input, tags, signal } = trial;
  if (entry.kind === 'tools') return callTool(trial);
  if (entry.kind === 'prompts')
    return getPrompt({ body: { name: entry.name, tags }, bodySerializer: withArguments(input), signal });
  return readResource({ body: { uri: input, tags }, signal });
}
