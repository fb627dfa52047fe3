// Opens the embedded database in the given directory and commits rows until it is killed.
// With a second argument, it kills itself as soon as a file of that name exists in a folder there.
import { globSync, writeSync } from 'node:fs';
import { openDatabase } from '@toolway/database';
import { createLogger, Environment } from '@toolway/environment';

const [dataDir, fatalFile] = process.argv.slice(2);
if (fatalFile) {
  setInterval(() => {
    if (globSync(`*/${fatalFile}`, { cwd: dataDir }).length > 0) process.kill(process.pid, 'SIGKILL');
  }, 10);
}

const environment = new Environment({ dataDir }, { TOOLWAY_LOG_LEVEL: 'error' });
const logger = createLogger(environment);
const { dataSource } = await openDatabase({ environment, logger, entities: [], migrations: [] });
await dataSource.query('CREATE TABLE pairs (n integer)');
for (let n = 1; ; n++) {
  await dataSource.transaction(async (manager) => {
    await manager.query('INSERT INTO pairs VALUES ($1)', [n]);
    await manager.query('INSERT INTO pairs VALUES ($1)', [n]);
  });
  writeSync(1, `committed ${n}\n`);
}
