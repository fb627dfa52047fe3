import { defineTexts } from '../../core/texts';

export const texts = defineTexts(
  {
    lead: 'The addresses at which MCP clients connect.',
    find: 'Search endpoints',
    kind: 'Kind',
    endpointKinds: { hub: 'Whole hub', group: 'Group', server: 'Server' },
    checkFit: 'Check the fit',
    connect: 'Set up a client',
    connectTo: (endpoint: string) => `Set up a client for ${endpoint}`,
    empty: 'No endpoints',
    emptyHint: 'Nothing has been granted to you yet. An admin can grant you groups or servers.',
  },
  {
    lead: 'MCP 客户端连接的地址。',
    find: '搜索端点',
    kind: '类型',
    endpointKinds: { hub: '整个网关', group: '分组', server: '服务器' },
    checkFit: '检查适配',
    connect: '配置客户端',
    connectTo: (endpoint) => `配置客户端以连接 ${endpoint}`,
    empty: '没有端点',
    emptyHint: '你还没有获得任何授权。管理员可以向你授权分组或服务器。',
  },
);
