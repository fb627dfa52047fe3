import { Unsupported, type Runner } from './runners.ts';

export interface RunnerOptions {
  /** Each with its value, if it takes one. */
  readonly options: (readonly [name: string, value?: string])[];
  /** The words that say what to run. */
  readonly subject: string[];
}

const packageIn = (text: string): string => text.replace(/(?<=.)[@=<>~![].*|:[\w.-]+$/s, '');

/** Reads what an entry passes to the runner itself, so that none of it can take the place of the pinned package. */
export function runnerOptionsOf(runner: Runner, given: readonly string[], target: string): RunnerOptions {
  const words = given.flatMap((word) => /^(--[\w-]+)=(.*)$/s.exec(word)?.slice(1) ?? word);
  const options: RunnerOptions['options'] = [];
  let naming: string | undefined;
  let program: string | undefined;
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const value = runner.valued.test(word) || runner.naming?.test(word) ? words.shift() : undefined;
    if (runner.switches.test(word)) options.push([word]);
    else if (value !== undefined && runner.valued.test(word)) options.push([word, value]);
    else if (value !== undefined && packageIn(value) === packageIn(target)) naming = word;
    else if (naming && !program && /^\w[\w.-]*$/.test(word)) program = word;
    // Many entries name their package among these too.
    else if (value !== undefined || packageIn(word) !== packageIn(target)) {
      const passed = [word, value].filter(Boolean).join(' ').slice(0, 200);
      throw new Unsupported(`It passes "${passed}" to ${runner.command}, which might then run another package.`);
    }
  }
  return { options, subject: naming && program ? [naming, target, program] : [target] };
}
