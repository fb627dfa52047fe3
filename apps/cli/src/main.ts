#!/usr/bin/env node
import { CommanderError } from 'commander';
import { EXIT, exitCodeOf, failureText } from './failure.ts';
import { tell } from './output/terminal.ts';
import { createProgram } from './program.ts';

// A reader that has gone, as with `toolway start | head`, is no reason for the hub to stop.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

try {
  const program = await createProgram(process.argv[2]);
  await program.parseAsync();
} catch (error) {
  // Commander has printed its own message.
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : EXIT.usage;
  else {
    tell(await failureText(error));
    process.exitCode = exitCodeOf(error);
  }
}
