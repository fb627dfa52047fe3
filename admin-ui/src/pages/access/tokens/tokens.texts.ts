import { defineTexts } from '../../../core/texts';

export const texts = defineTexts(
  {
    lead: 'Scripts use the REST API with a token. It does not open the MCP endpoints.',
    newToken: 'New API token',
    describeApi: 'API reference',
    find: 'Search API tokens',
    empty: 'No API tokens yet',
    emptyHint: 'A token may do what both its role and its owner’s allow.',
    ready: (name: string) => `The API token ${name} is ready`,
    revokeEffect: 'Scripts that use it are refused from now on. Keys that it made stay. This cannot be undone.',
  },
  {
    lead: '脚本凭令牌使用 REST API。令牌不能用于 MCP 端点。',
    newToken: '新建 API 令牌',
    describeApi: 'API 参考',
    find: '搜索 API 令牌',
    empty: '还没有 API 令牌',
    emptyHint: '令牌只能执行其自身角色和所有者角色都允许的操作。',
    ready: (name) => `API 令牌 ${name} 已就绪`,
    revokeEffect: '使用它的脚本将立即被拒绝。它创建的密钥会保留。此操作无法撤销。',
  },
);
