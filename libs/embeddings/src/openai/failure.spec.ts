import { APIConnectionError, APIConnectionTimeoutError, APIError } from 'openai';
import { failureOf } from './failure.ts';

const refusal = (status, headers = {}) => failureOf(APIError.generate(status, {}, 'No', new Headers(headers)), '');

test.each([
  [{}, 0],
  [{ 'retry-after': '2' }, 2000],
  [{ 'retry-after': 'soon' }, 0],
  [{ 'retry-after-ms': '1500' }, 1500],
  [{ 'retry-after-ms': '1500', 'retry-after': '2' }, 1500],
])('the headers %j ask for a wait of %i ms', (headers, retryAfterMs) => {
  expect(refusal(429, headers)).toMatchObject({ isRateLimit: true, retryAfterMs });
});

test('Retry-After may be a date', () => {
  const date = new Date(Date.now() + 3_600_000).toUTCString();
  expect(refusal(503, { 'retry-after': date }).retryAfterMs).toBeGreaterThan(3_000_000);
});

test('a failure says what to look at', () => {
  expect(refusal(404).message).toBe('The embedding service answered 404. Check its address and the model');
  expect(refusal(500).message).toBe('The embedding service answered 500');
  expect(failureOf(new APIConnectionTimeoutError(), '').message).toContain('did not answer in time');
  expect(failureOf(new APIConnectionError({}), '').message).toContain('cannot be reached');
});
