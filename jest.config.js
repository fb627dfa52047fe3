const shared = {
  testEnvironment: 'node',
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: { '^@toolway/(.+)$': '<rootDir>/libs/$1/src/index.ts' },
  modulePathIgnorePatterns: ['<rootDir>/dist', '<rootDir>/.ci'],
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

export default {
  globalSetup: '<rootDir>/test/support/global-setup.ts',
  testTimeout: 180_000,
  maxWorkers: 2,
  workerIdleMemoryLimit: '1GB',
  projects: [
    { ...shared, displayName: 'unit', testMatch: ['<rootDir>/{apps,libs}/**/*.spec.ts'] },
    { ...shared, displayName: 'e2e', testMatch: ['<rootDir>/test/*.e2e-spec.ts'] },
    // Needs uv and the package registries, so `npm test` leaves it to `.ci/run`.
    { ...shared, displayName: 'interop', testMatch: ['<rootDir>/test/interop/*.e2e-spec.ts'] },
    // Takes minutes, so it is left to `npm run verify`.
    { ...shared, displayName: 'stress', testMatch: ['<rootDir>/test/stress/*.e2e-spec.ts'] },
  ],
};
