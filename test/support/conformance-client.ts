import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { CatalogService } from '@toolway/catalog';
import { startApiHub } from './api.ts';
import { callbackFrom } from './identity/flows.ts';
import { FIRST, resolvingBy } from './identity/sites.ts';
import { until } from './upstreams.ts';

/** More than the suite allows, so that it is the hub that must stop asking. */
const MAX_SIGN_INS = 5;
/** One user may begin only so many sign-ins in a minute. */
const ADMINS = ['one', 'two', 'three', 'four'];
const SAMPLES = { string: 'text', number: 2, integer: 2, boolean: true };

export interface Scenario {
  name: string;
  url: string;
  context: Record<string, unknown>;
}

/** What the admin and the client have seen of one scenario. */
export interface Story {
  signIns: number;
  /** The tools that the hub offers. */
  tools: string[];
  called: string[];
  /** The hub's words, if it has ended in a refusal. */
  refusal?: string;
}

/** What an admin would enter from a client's registration. */
function oauthFor({ name, context: { client_id: clientId, client_secret, private_key_pem } }: Scenario) {
  const grant = name.includes('client-credentials') ? 'client_credentials' : 'authorization_code';
  return clientId && { grant, clientId, clientSecret: client_secret, privateKey: private_key_pem };
}

const argumentsFor = ({ properties = {}, required = [] }) =>
  Object.fromEntries(required.map((name) => [name, SAMPLES[properties[name].type]]));

/** One scenario has a tool that is to be given the schema of the other, as the client has got it. */
const callsOf = (tools) =>
  tools.map(({ name, inputSchema }) => ({
    name,
    arguments:
      name === 'json_schema_echo'
        ? { schema: tools.find((other) => other.name !== name).inputSchema }
        : argumentsFor(inputSchema),
  }));

/**
 * A hub, and `play`, which adds a scenario's server to it as an admin would, and uses all that it offers as a client
 * would. Neither speaks to that server, and only the admin's browser to its authorization server.
 */
export async function startPlayer() {
  const hub = await startApiHub({ users: ADMINS, instantiate: resolvingBy(() => [FIRST]) });
  await hub.admin.patch('settings', { 'oauth.privateNetworks': [FIRST] });
  const admins = [];
  for (const name of ADMINS) {
    await hub.admin.patch(`users/${name}`, { role: 'admin' });
    admins.push(await hub.signIn(name));
  }
  const { token } = await hub.admin.post('keys', { name: 'conformance', grant: { all: true } });
  let serial = 0;

  async function signIn(server: string) {
    admins.push(admins.shift());
    const { url } = await admins[0].post(`servers/${server}/sign-in`, {});
    const page = await fetch(await callbackFrom(url, ''));
    if (!page.ok) throw new Error(await page.text());
  }

  async function connect(server: string, isModern: boolean) {
    const options = { capabilities: { elicitation: { form: { applyDefaults: true } } } };
    const client = await hub[isModern ? 'connectModern' : 'connect'](
      `/mcp/${server}`,
      { authorization: `Bearer ${token}` },
      options,
    );
    client.setRequestHandler(isModern ? 'elicitation/create' : ElicitRequestSchema, () => ({
      action: 'accept',
      content: {},
    }));
    return client;
  }

  async function use(client, server: string, { context }: Scenario, story: Story) {
    const { tools } = await client.listTools();
    // From the API, since an SDK would leave out a faulty tool that the hub had let through.
    story.tools = (await hub.admin.items(`catalog?endpoint=${server}`)).map(({ name }) => name);
    for (const call of context.toolCalls ?? callsOf(tools)) {
      const result = await client.callTool(call);
      if (result.isError) throw new Error(JSON.stringify(result));
      story.called.push(call.name);
    }
    const { prompts, resources } = client.getServerCapabilities();
    for (const { name } of prompts ? (await client.listPrompts()).prompts : []) await client.getPrompt({ name });
    for (const { uri } of resources ? (await client.listResources()).resources : []) await client.readResource({ uri });
  }

  /** One try. Resolves with whether the hub says that a sign-in would help. */
  async function attempt(server: string, scenario: Scenario, isModern: boolean, story: Story): Promise<boolean> {
    const statusOf = async () => (await hub.admin.get(`servers/${server}`)).status;
    const { id } = await hub.admin.get(`servers/${server}`);
    // A server may let anyone initialize, and ask for a sign-in only when its tools are listed.
    const isListed = () => hub.app.get(CatalogService).current.offers.get(id)?.readFrom !== undefined;
    let status;
    await until(async () => {
      status = await statusOf();
      return status.state === 'ready' ? isListed() : !['starting', 'stopping'].includes(status.state);
    });
    let client;
    try {
      if (status.state !== 'ready') throw new Error(status.instances[0].lastFailure.reason);
      await use((client = await connect(server, isModern)), server, scenario, story);
      story.refusal = undefined;
    } catch (error) {
      story.refusal = error.message;
    } finally {
      await client?.close();
    }
    const { isSignedIn, wantedScopes } = await hub.admin.get(`servers/${server}/sign-in`);
    return isSignedIn ? wantedScopes.length > 0 : (await statusOf()).state === 'needs-sign-in';
  }

  async function play(scenario: Scenario, revision: string, protocol: string, settings = {}): Promise<Story> {
    const server = `server-${++serial}`;
    const story: Story = { signIns: 0, tools: [], called: [] };
    const connection = { type: 'auto', url: scenario.url, protocol, oauth: oauthFor(scenario) };
    await hub.admin.patch('settings', settings);
    await hub.admin.put(`servers/${server}`, { connection });
    try {
      while ((await attempt(server, scenario, revision >= '2026', story)) && story.signIns < MAX_SIGN_INS) {
        await signIn(server);
        story.signIns++;
      }
    } catch (error) {
      story.refusal = error.message;
    }
    await hub.admin.delete(`servers/${server}`);
    return story;
  }

  return play;
}
