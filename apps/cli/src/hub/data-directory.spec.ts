import { Environment } from '@toolway/environment';
import { dataDirOf } from './data-directory.ts';

const HOME = { HOME: '/home/ann', USERPROFILE: '/home/ann' };

test.each([
  [undefined, {}],
  [undefined, HOME],
  ['', { ...HOME, TOOLWAY_DATA_DIR: '' }],
  [undefined, { ...HOME, TOOLWAY_DATA_DIR: '~/data' }],
  ['~ours', { ...HOME, TOOLWAY_DATA_DIR: 'theirs' }],
  ['../a/', HOME],
])('the command looks where the hub is, given %j and %j', (dataDir, variables) => {
  expect(dataDirOf(dataDir, variables)).toBe(new Environment({ dataDir }, variables).dataDir);
});
