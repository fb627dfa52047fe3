// `npm run openapi`: writes docs/openapi.json from the built hub, without starting it.
import { writeFileSync } from 'node:fs';

const { describeApi } = await import(new URL('../dist/apps/hub/src/describe-api.js', import.meta.url).href);

writeFileSync(
  new URL('../docs/openapi.json', import.meta.url),
  `${JSON.stringify(await describeApi(), undefined, 2)}\n`,
);
