import { act, addHubOptions, define, type Family } from '../define.ts';
import { connect, type HubOptions } from '../hub/connect.ts';
import { print } from '../output/terminal.ts';

const ANSWER_MS = 10_000;

const SHELL_GUIDE = `# Using the hub's tools from a shell

Every answer is JSON on stdout. A failure has a message on stderr, and an exit code other than 0.

1. Find a tool: \`toolway tool-use search-tools "what you want to do"\`. Or look through \`toolway tool-use list-servers\` and \`toolway tool-use list-tools --server SERVER\`.
2. Read its input schema: \`toolway tool-use get-tool --server SERVER --tool TOOL\`.
3. Run it: \`toolway tool-use call-tool --server SERVER --tool TOOL --args '{"name": "value"}'\`. \`--args @FILE\` reads the arguments from a file, and \`--args -\` from stdin.

Where a server has several instances, \`toolway tool-use list-tags --server SERVER\` shows their tags, and \`--tags '{"env": "prod"}'\` on a call chooses by them.

If a server is missing, \`toolway list\` shows its state and \`toolway logs SERVER\` its output.`;

/** What MCP clients read as `hub://use-guide`. A token opens no MCP endpoint, so only a local hub is asked. */
async function hubGuide(options: HubOptions): Promise<string | undefined> {
  const hub = await connect(options);
  if (!hub.isLocal) return undefined;
  const answer = await hub.text({
    method: 'POST',
    path: '/mcp/%24browse',
    headers: { accept: 'application/json', 'x-mcp-session-mode': 'stateless' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'resources/read', params: { uri: 'hub://use-guide' } }),
    signal: AbortSignal.timeout(ANSWER_MS),
  });
  return (JSON.parse(answer) as { result?: { contents: { text?: string }[] } }).result?.contents[0]?.text;
}

export const useGuide: Family = (program) => {
  addHubOptions(
    define(program, 'use-guide', 'print a guide for agents, in Markdown', ['use-guide >> AGENTS.md']),
  ).action(
    act(async (options: HubOptions) => {
      const ofHub = await hubGuide(options).catch(() => undefined);
      print(ofHub ? `${ofHub.trimEnd()}\n\n${SHELL_GUIDE}` : SHELL_GUIDE);
    }),
  );
};
