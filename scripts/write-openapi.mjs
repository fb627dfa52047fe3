// `npm run openapi`: writes the OpenAPI document and the config file's schema from the built hub, without starting it.
import { writeFileSync } from 'node:fs';

/** @param {string} path */
const built = (path) => import(new URL(`../dist/${path}`, import.meta.url).href);

/** @param {string} name @param {unknown} content */
const write = (name, content) =>
  writeFileSync(new URL(`../docs/${name}`, import.meta.url), `${JSON.stringify(content, undefined, 2)}\n`);

const { describeApi } = await built('apps/hub/src/describe-api.js');
const { fileJsonSchema } = await built('libs/config-files/src/index.js');

write('openapi.json', await describeApi());
write('mcp_settings.schema.json', fileJsonSchema());
