import js from '@eslint/js';
import angular from 'angular-eslint';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** A lib may import only the libs before it. */
const LIBS = [
  'protocol',
  'environment',
  'tracing',
  'local-socket',
  'access',
  'rest',
  'database',
  'changes',
  'replicas',
  'backup',
  'settings',
  'servers',
  'groups',
  'auth',
  'oauth',
  'config-files',
  'registry',
  'openapi',
  'upstreams',
  'supervision',
  'catalog',
  'view',
  'authorization',
  'embeddings',
  'search',
  'activity',
  'dispatch',
  'mcp-transport',
  'metrics',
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

const strictTypes = {
  extends: [typescript.configs.strictTypeChecked],
  languageOptions: { parserOptions: { projectService: true } },
  rules: {
    '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
    '@typescript-eslint/no-extraneous-class': ['error', { allowWithDecorator: true }],
    '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
    '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
  },
};

/** Servers write much of what the console shows, so none of it may become markup. */
const MARKUP = '/^(innerHTML|innerHtml|outerHTML|srcdoc|insertAdjacentHTML|setHTMLUnsafe|bypassSecurityTrust.*)$/';
const noMarkup = (selector) => ['error', { selector, message: 'Show text as text, and build elements in a template.' }];

const consoleCode = {
  files: ['admin-ui/src/**/*.ts'],
  ignores: ['**/*.spec.ts'],
  extends: [strictTypes.extends, angular.configs.tsRecommended],
  languageOptions: strictTypes.languageOptions,
  processor: angular.processInlineTemplates,
  rules: {
    ...strictTypes.rules,
    // Material's options are classes that are meant to be given as literals.
    '@typescript-eslint/no-unsafe-class-instance-assignment': 'off',
    '@angular-eslint/component-selector': [
      'error',
      { type: ['element', 'attribute'], prefix: 'tw', style: 'kebab-case' },
    ],
    '@angular-eslint/directive-selector': ['error', { type: 'attribute', prefix: 'tw', style: 'camelCase' }],
    'no-restricted-syntax': noMarkup(
      `Identifier[name=${MARKUP}], Literal[value=${MARKUP}], Property > Literal.key[value=/^.(inner|outer)HTML.$/i]`,
    ),
  },
};

const consoleTemplates = {
  files: ['admin-ui/src/**/*.html'],
  ignores: ['admin-ui/src/index.html'],
  extends: [angular.configs.templateRecommended, angular.configs.templateAccessibility],
  rules: { 'no-restricted-syntax': noMarkup(`:matches(BoundAttribute, TextAttribute)[name=${MARKUP}]`) },
};

/** A folder of the console may import only the folders before it. */
const LAYERS = ['api', 'core', 'kit', 'pages'];

function layerOrder(layer) {
  const later = LAYERS.slice(LAYERS.indexOf(layer) + 1);
  const pattern = {
    regex: `^(\\.\\./)+(${later.join('|')})(/|$)`,
    message: `${layer} may not import ${later.join(' or ')}.`,
  };
  return {
    files: [`admin-ui/src/${layer}/**/*.ts`],
    rules: { 'no-restricted-imports': ['error', { patterns: [pattern] }] },
  };
}

export default defineConfig(
  { ignores: ['dist', 'coverage', '.ci/tools', 'admin-ui/dist', 'admin-ui/src/api'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: ['error', 'smart'] } },
  { files: ['{apps,libs,migrations,bench}/**/*.ts'], ignores: ['**/*.spec.ts'], ...strictTypes },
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
  consoleCode,
  consoleTemplates,
  ['core', 'kit'].map(layerOrder),
);
