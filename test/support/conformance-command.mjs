// The conformance suite's `--command`. The suite starts one for every scenario at once, so this loads nothing, and hands
// its scenario to the process that plays them in turn.
import { request } from 'node:http';

const [player, url] = process.argv.slice(2);
const { MCP_CONFORMANCE_SCENARIO: name, MCP_CONFORMANCE_CONTEXT: context = '{}' } = process.env;

request(player, { method: 'POST' }, (response) => {
  process.exitCode = response.resume().statusCode === 200 ? 0 : 1;
}).end(JSON.stringify({ name, url, context: JSON.parse(context) }));
