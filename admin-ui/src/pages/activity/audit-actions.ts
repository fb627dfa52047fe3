import { defineTexts } from '../../core/texts';

interface ActionTexts {
  nouns: Record<string, string>;
  verbs: Record<string, string>;
  /** Those that do not read well as a noun and a verb. */
  whole: Record<string, string>;
  join: (noun: string, verb: string) => string;
}

export const actionTexts = defineTexts<ActionTexts>(
  {
    nouns: {
      server: 'Server',
      group: 'Group',
      user: 'User',
      team: 'Team',
      key: 'Key',
      token: 'API token',
      setting: 'Setting',
      'sign-in': 'Sign-in',
      request: 'Request',
      client: 'Client',
      authorization: 'Authorization',
      'oauth-client': 'OAuth client',
      connection: 'Connection',
      config: 'Configuration',
      embeddings: 'Embeddings',
      calls: 'Calls',
      audit: 'Audit',
      backup: 'Backup',
      'secret-key': 'Secret key',
      version: 'Definitions',
    },
    verbs: {
      create: 'created',
      update: 'changed',
      delete: 'deleted',
      start: 'started',
      stop: 'stopped',
      restart: 'restarted',
      test: 'tested',
      rotate: 'rotated',
      export: 'exported',
      refuse: 'refused',
      end: 'disconnected',
      reindex: 'rebuilt',
      restore: 'restored',
      revoke: 'revoked',
      expire: 'expired',
      register: 'registered',
      approve: 'approved',
      reject: 'rejected',
    },
    whole: {
      'sign-in.open': 'Signed in',
      'sign-in.close': 'Signed out',
      'user.set-password': 'Password set',
      'connection.sign-in': 'Signed in to a server',
      'version.arrive': 'Definitions await review',
    },
    join: (noun, verb) => `${noun} ${verb}`,
  },
  {
    nouns: {
      server: '服务器',
      group: '分组',
      user: '用户',
      team: '团队',
      key: '密钥',
      token: 'API 令牌',
      setting: '设置',
      'sign-in': '登录',
      request: '请求',
      client: '客户端',
      authorization: '客户端授权',
      'oauth-client': 'OAuth 客户端',
      connection: '连接',
      config: '配置',
      embeddings: '向量嵌入',
      calls: '调用记录',
      audit: '审计记录',
      backup: '备份',
      'secret-key': '加密密钥',
      version: '定义',
    },
    verbs: {
      create: '创建',
      update: '修改',
      delete: '删除',
      start: '启动',
      stop: '停止',
      restart: '重启',
      test: '测试',
      rotate: '轮换',
      export: '导出',
      refuse: '拒绝',
      end: '断开',
      reindex: '重建',
      restore: '恢复',
      revoke: '撤销',
      expire: '过期',
      register: '注册',
      approve: '批准',
      reject: '拒绝',
    },
    whole: {
      'sign-in.open': '登录',
      'sign-in.close': '退出登录',
      'user.set-password': '设置密码',
      'connection.sign-in': '登录服务器',
      'version.arrive': '定义等待审核',
      'connection.expire': '连接已过期',
      'authorization.expire': '客户端授权已过期',
    },
    join: (noun, verb) => `${verb}${noun}`,
  },
);

/** An action that has no words here is shown as the hub names it. */
export function actionLabel(action: string): string {
  const [subject = '', deed = ''] = action.split('.');
  const [noun, verb] = [actionTexts.nouns[subject], actionTexts.verbs[deed]];
  return actionTexts.whole[action] ?? (noun && verb ? actionTexts.join(noun, verb) : action);
}
