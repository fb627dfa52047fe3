import { pool, poolingSchema } from './pooling.ts';

const states = Float32Array.of(1, 2, 10, 20, 100, 200);

test.each([
  [{ pooling_mode: 'cls', include_prompt: true }, [1, 2]],
  [{ pooling_mode_cls_token: true, pooling_mode_mean_tokens: false }, [1, 2]],
  [{ pooling_mode: 'lasttoken' }, [100, 200]],
  [{ pooling_mode_lasttoken: true }, [100, 200]],
  [{ pooling_mode_mean_tokens: true, include_prompt: true }, [111, 222]],
  [{}, [111, 222]],
])('%j pools to %j', (config, vector) => {
  expect([...pool(states, 3, poolingSchema.parse(config))]).toEqual(vector);
});

test.each([
  { pooling_mode: 'max' },
  { pooling_mode: ['cls', 'mean'] },
  { pooling_mode_max_tokens: true },
  { pooling_mode_cls_token: true, pooling_mode_mean_tokens: true },
])('%j is refused, where the mean would give wrong vectors', (config) => {
  expect(() => poolingSchema.parse(config)).toThrow('the pooling must be');
});
