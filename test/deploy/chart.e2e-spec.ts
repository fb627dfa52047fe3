import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Environment, VERSION } from '@toolway/environment';
import { parse, parseAllDocuments } from 'yaml';
import { ROOT } from '../support/command.ts';
import { outputOf } from '../support/programs.ts';

const CHART = 'deploy/helm/toolway';
const LEAST = ['--set', 'image.repository=registry.example.com/toolway,secrets.existingSecret=toolway-secrets'];
const EVERYTHING = ['--values', 'test/deploy/every-value.yaml'];

async function render(...flags: string[]) {
  const text = await outputOf('helm', ['template', 'toolway', CHART, '--namespace', 'tools', ...flags]);
  const objects = parseAllDocuments(text).map((document) => document.toJS());
  const find = (kind, name = 'toolway') => objects.find((one) => one.kind === kind && one.metadata.name === name);
  const [container] = find('Deployment').spec.template.spec.containers;
  const variables = Object.fromEntries(container.env.map((one) => [one.name, one.value ?? one.valueFrom.secretKeyRef]));
  return { kinds: objects.map(({ kind }) => kind).sort(), find, container, variables };
}

test.each([[LEAST], [EVERYTHING]])('helm lint passes it with %j', async (flags) => {
  expect(await outputOf('helm', ['lint', '--strict', CHART, ...flags])).toContain('0 chart(s) failed');
});

test('an image and a Secret give two replicas of this release', async () => {
  const { kinds, find, container, variables } = await render(...LEAST);
  expect(kinds).toEqual(['Deployment', 'PodDisruptionBudget', 'Service', 'ServiceAccount']);
  expect(find('Deployment').spec.replicas).toBe(2);
  expect(container.image).toBe(`registry.example.com/toolway:${VERSION}`);
  expect(variables.TOOLWAY_SECRET_KEY).toEqual({ name: 'toolway-secrets', key: 'TOOLWAY_SECRET_KEY' });
  expect(variables.TOOLWAY_SHUTDOWN_DELAY).toBe('10');
});

test('the values in the docs give an ingress with TLS, and a config file', async () => {
  const docs = readFileSync(join(ROOT, 'docs/deployment.md'), 'utf8');
  const values = parse(/## Helm.*?```yaml(.*?)```/s.exec(docs)[1]);
  const { find, variables } = await render('--set-json', JSON.stringify(values));
  expect(variables.PUBLIC_URL).toBe('https://hub.example.com');
  expect(find('Ingress').spec.tls).toHaveLength(1);
  expect(JSON.parse(atob(find('Secret', 'toolway-config').data['mcp_settings.json']))).toEqual(values.config.content);
});

test('the hub reads each variable that the chart sets, and takes its value', async () => {
  const { variables } = await render(...EVERYTHING);
  const source = readFileSync(join(ROOT, 'libs/environment/src/environment.ts'), 'utf8');
  expect(Object.keys(variables).filter((name) => !source.includes(`'${name}'`))).toEqual([]);

  const plain = Object.entries(variables).filter(([, value]) => typeof value === 'string');
  const environment = new Environment({}, Object.fromEntries(plain));
  expect(environment.publicUrl.href).toBe('https://hub.example.com/hub');
  expect(environment).toMatchObject({
    basePath: '/hub',
    trustProxy: ['10.0.0.0/8', 'loopback'],
    allowedHosts: expect.arrayContaining(['toolway.tools.svc', 'hub.example.com', 'hub.internal']),
    embeddings: { provider: 'off', modelDir: '/models' },
  });
});

test('each secret comes from where its values say, and Prometheus has the token that the hub has', async () => {
  const { find, variables } = await render(...EVERYTHING);
  const { name, key } = variables.TOOLWAY_METRICS_TOKEN;
  expect(variables.DATABASE_URL).toEqual({ name: 'database-app', key: 'uri' });
  expect(find('Secret', name).data).toEqual({ [key]: btoa('a-token-for-metrics') });
  expect(find('ServiceMonitor').spec.endpoints).toMatchObject([
    { path: '/hub/metrics', authorization: { credentials: { name, key } } },
  ]);
});

test('the config file is mounted where the image reads it, and a change of it restarts no pod', async () => {
  const { find, container } = await render(...EVERYTHING);
  const { template } = find('Deployment').spec;
  const mount = container.volumeMounts.find(({ mountPath }) => mountPath === '/app');
  const { secretName } = template.spec.volumes.find(({ name }) => name === mount.name).secret;
  const { mcpServers } = JSON.parse(atob(find('Secret', secretName).data['mcp_settings.json']));
  expect(mcpServers.wiki.headers).toEqual({ Authorization: 'Bearer ${WIKI_TOKEN}' });

  const changed = await render(...EVERYTHING, '--set', 'config.content.mcpServers.wiki.enabled=false');
  expect(changed.find('Deployment').spec.template).toEqual(template);
});

test.each([
  ['image.repository=', /Set image\.repository/],
  ['secrets.existingSecret=', /Set secrets\.existingSecret/],
  ['secrets.secretKey.value=short', /64 hex digits/],
  ['ingress.enabled=true', /Set ingress\.host/],
  ['config.existingSecret=a,config.existingConfigMap=b', /only one of/],
  ['shutdownDelaySeconds=30', /terminationGracePeriodSeconds must be at least 60/],
  ['config.content.systemConfig.calls.shutdownGraceMs=120000', /terminationGracePeriodSeconds must be at least 150/],
  ['replicas=3', /replicas.* not allowed/],
])('--set %s is refused with the cause', (values, cause) =>
  expect(render(...LEAST, '--set', values)).rejects.toThrow(cause),
);
