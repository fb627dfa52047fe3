import type { Explanation } from '../../../api';
import { language } from '../../../core/language';

type Check = Explanation['checks'][number];
type Way = NonNullable<Check['ways']>[number];

/** If it passes, and if it fails. */
const CHINESE: Record<Check['check'], readonly [string, string]> = {
  credential: ['凭据有效。', '凭据当前不可用。'],
  name: ['该名称对应唯一的一项。', '没有服务器提供该名称，或有多个服务器同时提供。'],
  server: ['其服务器已启用。', '其服务器已停用。'],
  item: ['该项已启用。', '该项已在其服务器上被关闭。'],
  review: ['', '其定义正在等待管理员批准，或已被拒绝。'],
  endpoint: ['该端点包含此项。', '该端点不包含此项，或它在此端点上使用别的名称。'],
  'key-grant': ['', '密钥的访问范围不包含此项。'],
  'user-grant': ['', '该用户及其所在的团队都未获得此项的授权。'],
  'anonymous-grant': ['', '无密钥访问的范围不包含此项。'],
  role: ['该角色可以调用。', '该角色不能调用。'],
  limit: ['未达到任何限额。', '已达到限额。'],
  instance: ['有可用的实例。', '没有可用的实例。'],
};

/** When one of these fails, the hub names which state, limit or instance it was. */
const WITH_PARTICULARS: readonly Check['check'][] = ['credential', 'name', 'limit', 'instance'];

function wayInChinese({ by, name = '', team }: Way): string {
  const what = { admin: '', all: '全部内容', group: `分组“${name}”`, server: `服务器“${name}”` }[by];
  return by === 'admin' ? '该用户是管理员。' : `${team === undefined ? '' : `其团队“${team}”`}已获授权：${what}。`;
}

const BARS_IN_CHINESE: Record<NonNullable<Check['barredBy']>, string> = {
  selector: '未选中此项。',
  exceptTools: '排除了此项。',
  readOnly: '仅包含只读工具。',
};

function inChinese({ check, passed, ways = [], rule, barredBy }: Check): string {
  const by = rule === undefined ? '分组中该服务器的设置' : `分组的规则 ${rule + 1} `;
  if (barredBy) return by + BARS_IN_CHINESE[barredBy];
  if (passed && rule !== undefined) return `${by}纳入了此项。`;
  return CHINESE[check][passed ? 0 : 1] + ways.map(wayInChinese).join('');
}

/** Why a check passed or failed. The hub says it in English; other languages go by the check's code. */
export function reasonOf(found: Check): { translated: string; english: string } {
  const { check, passed, detail } = found;
  if (language() === 'en') return { translated: '', english: detail };
  return {
    translated: inChinese(found),
    english: !passed && WITH_PARTICULARS.includes(check) ? detail : '',
  };
}
