import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Environment } from '@toolway/environment';
import { EmbeddingError } from '../embedding-provider.ts';
import type { Opening } from '../open-provider.ts';
import { downloadModel } from './download.ts';

const HUB_NAME = /^\w[\w.-]*\/\w[\w.-]*$/;

/** The folder that a model is read from, and whether it must be downloaded first. */
export function placeOfModel(
  model: string,
  { cwd, home, embeddings }: Environment,
): { folder: string; needsDownload: boolean } {
  const given = resolve(
    cwd,
    model.replace(/^~(?=[/\\])/, () => home),
  );
  if (existsSync(given) || !HUB_NAME.test(model)) return { folder: given, needsDownload: false };
  const folder = join(embeddings.modelDir, model.replace('/', '--'));
  return { folder, needsDownload: !existsSync(folder) };
}

/** The folder of a model. One that is named on the hub is downloaded the first time. */
export async function locateModel(model: string, opening: Opening): Promise<string> {
  const { folder, needsDownload } = placeOfModel(model, opening.environment);
  if (!needsDownload) return folder;
  try {
    await downloadModel(model, folder, opening);
    return folder;
  } catch (cause) {
    throw new EmbeddingError(
      'The embedding model cannot be downloaded. Set HF_ENDPOINT to a mirror, or TOOLWAY_EMBEDDING_MODEL to a folder',
      { cause },
    );
  }
}
