// With `node --import`, prints a line after each fsync of any thread.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const { fsyncSync } = fs;
fs.fsyncSync = (fd) => {
  fsyncSync(fd);
  fs.writeSync(1, 'fsync\n');
};
syncBuiltinESMExports();
