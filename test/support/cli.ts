import { execFile } from 'node:child_process';
import { TOOLWAY } from './command.ts';

export interface Outcome {
  code: number;
  stdout: string;
  stderr: string;
}

/** Words, or a line with none that has a space. */
type Words = string | string[];

/** The built command, with this data directory. `ok` and `json` give its result, and fail the test if it fails. */
export function cliOn(dataDir: string, common: Record<string, string> = {}) {
  const env = {
    PATH: process.env.PATH,
    HOME: dataDir,
    TOOLWAY_DATA_DIR: dataDir,
    TOOLWAY_EMBEDDINGS: 'off',
    PORT: '0',
    ...common,
  };
  const listOf = (words: Words) => (typeof words === 'string' ? words.split(' ') : words);

  const run = (words: Words, { input = '', variables = {}, cwd = dataDir } = {}) =>
    new Promise<Outcome>((resolve) => {
      const options = { cwd, env: { ...env, ...variables }, maxBuffer: Infinity };
      const child = execFile(process.execPath, [TOOLWAY, ...listOf(words)], options, (_, stdout, stderr) =>
        resolve({ code: child.exitCode, stdout, stderr }),
      );
      child.stdin.on('error', () => undefined).end(input);
    });

  async function ok(words: Words, options = {}): Promise<string> {
    const { code, stdout, stderr } = await run(words, options);
    if (code !== 0) throw new Error(`toolway ${listOf(words).join(' ')} gave ${code}:\n${stdout}${stderr}`);
    return stdout;
  }

  return {
    env,
    run,
    ok,
    json: async (words: Words, options = {}) => JSON.parse(await ok([...listOf(words), '--json'], options)),

    /** It must end with this code and a plain message, and no result. */
    async fails(words: Words, code: number, message: RegExp | string, options = {}) {
      const outcome = await run(words, options);
      // A slow machine adds a line of progress.
      outcome.stderr = outcome.stderr.replace(/^.*…\n/, '');
      expect(outcome).toEqual({ code, stdout: '', stderr: expect.stringMatching(message) });
      expect(outcome.stderr).not.toMatch(/^\s+at |Toolway failed/m);
    },
  };
}
