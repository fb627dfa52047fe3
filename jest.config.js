const shared = {
  testEnvironment: 'node',
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: { '^@toolway/(.+)$': '<rootDir>/libs/$1/src/index.ts' },
  modulePathIgnorePatterns: [
    '<rootDir>/dist',
    '<rootDir>/.ci',
    '<rootDir>/admin-ui/dist',
    '<rootDir>/admin-ui/src/api/',
  ],
  transform: {
    '\\.ts$': [
      '@swc/jest',
      {
        jsc: {
          target: 'es2023',
          parser: { syntax: 'typescript', decorators: true },
          transform: { legacyDecorator: true, decoratorMetadata: true, useDefineForClassFields: false },
        },
      },
    ],
  },
};

const CONSOLE_SERVING = '<rootDir>/test/console-serving.e2e-spec.ts';

export default {
  globalSetup: '<rootDir>/test/support/global-setup.ts',
  testTimeout: 180_000,
  maxWorkers: 2,
  workerIdleMemoryLimit: '1GB',
  projects: [
    { ...shared, displayName: 'unit', testMatch: ['<rootDir>/{apps,libs}/**/*.spec.ts'] },
    {
      ...shared,
      displayName: 'e2e',
      testMatch: ['<rootDir>/test/*.e2e-spec.ts'],
      testPathIgnorePatterns: [CONSOLE_SERVING],
    },
    { ...shared, displayName: 'console', testMatch: ['<rootDir>/admin-ui/src/**/*.spec.ts'] },
    // Needs a built console and Chromium, so `npm test` leaves it to `npm run test:frontend`.
    { ...shared, displayName: 'browser', testMatch: ['<rootDir>/test/browser/*.e2e-spec.ts', CONSOLE_SERVING] },
    // Needs uv and the package registries, so `npm test` leaves it to `.ci/run`.
    { ...shared, displayName: 'interop', testMatch: ['<rootDir>/test/interop/*.e2e-spec.ts'] },
    // Needs a build, uv, systemd and what `.ci/programs deploy` installs, so `npm test` leaves it to `.ci/run`.
    { ...shared, displayName: 'deploy', testMatch: ['<rootDir>/test/deploy/*.e2e-spec.ts'] },
    // Takes minutes, so it is left to `npm run verify`.
    { ...shared, displayName: 'stress', testMatch: ['<rootDir>/test/stress/*.e2e-spec.ts'] },
  ],
};
