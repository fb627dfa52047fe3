import { collectorIn } from './collector.ts';

const ON = { OTEL_EXPORTER_OTLP_ENDPOINT: 'http://127.0.0.1:1' };

test.each([
  [{}],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: '', OTEL_SERVICE_NAME: 'hub', OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' }],
  [{ ...ON, OTEL_SDK_DISABLED: 'TRUE' }],
  [{ ...ON, OTEL_TRACES_EXPORTER: 'none' }],
])('%j asks for no traces', (variables) => {
  expect(collectorIn(variables)).toBeUndefined();
});

test.each([
  [{ OTEL_TRACES_EXPORTER: 'otlp' }, 'http://localhost:4318/v1/traces'],
  [ON, 'http://127.0.0.1:1/v1/traces'],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: 'http://127.0.0.1:1/otlp/' }, 'http://127.0.0.1:1/otlp/v1/traces'],
  [{ ...ON, OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: 'http://127.0.0.1:2/in' }, 'http://127.0.0.1:2/in'],
])('%j sends them to %s', (variables, address) => {
  expect(collectorIn(variables).url.href).toBe(address);
});

test('a variable for traces beats the one for all signals, and headers are decoded', () => {
  const variables = {
    ...ON,
    OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc',
    OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: 'http/json',
    OTEL_EXPORTER_OTLP_HEADERS: 'Authorization=Basic%20YQ==, tenant = a,',
  };
  expect(collectorIn(variables)).toMatchObject({
    protocol: 'http/json',
    headers: { authorization: 'Basic YQ==', tenant: 'a' },
    timeoutMs: 10_000,
  });
});

test.each([
  ['OTEL_EXPORTER_OTLP_ENDPOINT', '127.0.0.1:4318'],
  ['OTEL_TRACES_EXPORTER', 'zipkin'],
  ['OTEL_EXPORTER_OTLP_HEADERS', 'Bearer hunter2'],
  ['OTEL_EXPORTER_OTLP_COMPRESSION', 'zstd'],
  ['OTEL_EXPORTER_OTLP_TIMEOUT', '10s'],
])('a bad %s is named, and its value is not', (name, value) => {
  const reading = () => collectorIn({ ...ON, [name]: value });
  expect(reading).toThrow(`${name} must be`);
  expect(reading).not.toThrow(value);
});
