import type { Command } from 'commander';
import type { BackupOptions } from '../data/backup.ts';
import type { DataOptions } from '../data/place.ts';
import type { RestoreOptions } from '../data/restore.ts';
import { act, dataDirOption, define, type Family } from '../define.ts';

const addDataOptions = (command: Command): Command =>
  command
    .addOption(dataDirOption())
    .option('--config <file>', 'the config file, if that names the database')
    .option('--json', 'answer in JSON');

export const data: Family = (program) => {
  const backupExamples = ['backup', 'backup /mnt/backups/monday.jsonl.gz', 'backup - > hub.jsonl.gz'];
  addDataOptions(define(program, 'backup', 'write the database to an archive, even while the hub runs', backupExamples))
    .argument('[file]', 'a file, a folder, or - for stdout (default: a dated name in this folder)')
    .option('--replace', 'replace the file if it exists')
    .action(
      act(async (options: BackupOptions, file?: string) => (await import('../data/backup.ts')).backup(file, options)),
    );

  const restoreExamples = [
    'restore hub.jsonl.gz --check',
    'restore hub.jsonl.gz --secret-key-file old/secret.key',
    'restore hub.jsonl.gz --replace',
  ];
  addDataOptions(define(program, 'restore', 'check an archive, and fill the database from it', restoreExamples))
    .argument('<file>', 'the archive, or - for stdin')
    .option('--check', 'only check it, and open no database')
    .option('--secret-key-file <file>', "the archive's secret key, if this hub has another or none")
    .option('--replace', 'replace all that the database holds')
    .action(
      act(async (options: RestoreOptions, file: string) =>
        (await import('../data/restore.ts')).restoreFile(file, options),
      ),
    );

  const secretKey = define(program, 'secret-key', 'change the key that encrypts stored secrets', ['secret-key rotate']);
  const description = 'put a new key in force, and encrypt all with it: TOOLWAY_SECRET_KEY, or else a generated one';
  addDataOptions(define(secretKey, 'rotate', description, ['secret-key rotate'])).action(
    act(async (options: DataOptions) => (await import('../data/rotate.ts')).rotate(options)),
  );
};
