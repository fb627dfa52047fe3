export { readArchive, type Contents } from './archive/read-archive.ts';
export { backUp, nothingIn } from './back-up.ts';
export { BackupModule } from './backup.module.ts';
export { OperationError } from './errors.ts';
export { checkArchive, restore, type CheckedArchive } from './restore/restore.ts';
export { KeyRotation, type Rotated } from './rotation/key-rotation.ts';
