import { Module } from '@nestjs/common';
import { ChangesModule } from '@toolway/changes';
import { KeyRotation } from './rotation/key-rotation.ts';

@Module({ imports: [ChangesModule], providers: [KeyRotation], exports: [KeyRotation] })
export class BackupModule {}
