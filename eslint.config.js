import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** A lib may import only the libs before it. */
const LIBS = [
  'protocol',
  'environment',
  'local-socket',
  'access',
  'rest',
  'database',
  'changes',
  'settings',
  'servers',
  'groups',
  'auth',
  'config-files',
  'upstreams',
  'supervision',
  'catalog',
  'view',
  'embeddings',
  'search',
  'activity',
  'dispatch',
  'mcp-transport',
  'admin-api',
];

const noForwardRef = { name: '@nestjs/common', importNames: ['forwardRef'], message: 'Send an event instead.' };
const throughIndex = {
  regex: '^@toolway/[^/]+/|(^|/)libs/|^(\\.\\./)+[^./]+/src/(?!index\\.ts$)',
  message: 'Import a lib as @toolway/<name>.',
};

function importOrder(lib, position) {
  const patterns = [
    throughIndex,
    { regex: '^(\\.\\./)+[^./]+/src/|(^|/)apps/', message: 'Import a lib as @toolway/<name>, and never an app.' },
    {
      group: LIBS.slice(position).map((later) => `@toolway/${later}`),
      message: `${lib} may import only the libs before it. What must flow the other way is an event.`,
    },
  ];
  if (lib === 'protocol') {
    patterns.push({ regex: '^@nestjs/|^node:(fs|net|https?|child_process)', message: 'protocol has no Nest or I/O.' });
  }
  return {
    files: [`libs/${lib}/**`],
    rules: { 'no-restricted-imports': ['error', { paths: [noForwardRef], patterns }] },
  };
}

/** The API's fuzzer replaces ProcessLauncher and OutboundHttp, and is safe only while there is no other way out. */
const waysOut = {
  files: ['libs/**/*.ts', 'apps/hub/**/*.ts'],
  ignores: ['**/*.spec.ts', 'libs/upstreams/src/process-{launcher,table}.ts', 'libs/environment/src/outbound-http.ts'],
  rules: {
    'no-restricted-globals': ['error', 'fetch', 'WebSocket', 'EventSource'],
    'no-restricted-syntax': [
      'error',
      {
        selector:
          "ImportDeclaration[importKind='value'][source.value=/^(node:(child_process|https|http2|dgram)|cross-spawn|undici)$/], " +
          'ImportDeclaration[source.value=/^node:(http|net|tls)$/] > [imported.name=/^(request|get|connect|createConnection)$/]',
        message: 'Start processes with ProcessLauncher, and send requests with OutboundHttp.',
      },
    ],
  },
};

export default defineConfig(
  { ignores: ['dist', 'coverage', '.ci/tools'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: ['error', 'smart'] } },
  {
    files: ['{apps,libs,migrations,bench}/**/*.ts'],
    ignores: ['**/*.spec.ts'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/no-extraneous-class': ['error', { allowWithDecorator: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
    },
  },
  {
    files: ['**/*.spec.ts', 'test/**/*.ts'],
    extends: [typescript.configs.recommended],
    languageOptions: { globals: globals.jest },
  },
  {
    files: ['apps/**'],
    rules: { 'no-restricted-imports': ['error', { paths: [noForwardRef], patterns: [throughIndex] }] },
  },
  LIBS.map(importOrder),
  waysOut,
);
