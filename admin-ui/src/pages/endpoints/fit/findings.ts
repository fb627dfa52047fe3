import type { FitCheck } from '../../../api';
import { language } from '../../../core/language';

type Finding = Pick<FitCheck, 'detail' | 'remedy'>;

const FEWER = '改用其 $smart 地址（只列出三个工具），或建立一个工具更少的分组。';
const BY_SMART = '改用其 $smart 地址：schema 将作为结果传递，完整地到达模型。';

function inChinese({ check, measured, limit: given, toolCount }: FitCheck): Finding {
  const limit = given ?? 0;
  const tools = toolCount === 0 ? '没有工具' : `${toolCount} 个工具`;
  const all: Record<FitCheck['check'], readonly [string, string]> = {
    'tool-count': [`${measured} 个工具，上限为 ${limit}。`, FEWER],
    tokens: [`列表占 ${measured} 个 token，上限为 ${limit}。`, FEWER],
    'name-length': [
      `${tools}的名称超过 ${limit} 个字符。`,
      `在设置中将工具名称的最大长度设为 ${limit}，或在分组中为服务器设置较短的别名。`,
    ],
    'name-characters': [
      `${tools}的名称含有字母、数字、“_”和“-”以外的字符。`,
      '通过分组连接（分组会使名称合法），并且不要在名称分隔符中使用“.”。',
    ],
    'description-length': [`${tools}的描述会被客户端在 ${limit} 字节处截断。`, '在服务器页面中为其编写较短的描述。'],
    'instructions-length': [
      `使用说明共 ${measured} 字节，上限为 ${limit}。`,
      '客户端会截去其余部分。请连接服务器较少的分组，或改用 $smart 地址。',
    ],
    'schema-skipped': [`${tools}的 schema 顶层含有会使旧版客户端跳过该工具的关键字。`, `升级客户端，或${BY_SMART}`],
    'schema-stripped': [`${tools}的 schema 含有会被此客户端去除的关键字。`, BY_SMART],
  };
  const [detail, remedy] = all[check];
  return { detail, remedy };
}

/** What a check has found, and its remedy. The hub says them in English; other languages go by the check's code. */
export const findingOf = (check: FitCheck): Finding => (language() === 'en' ? check : inChinese(check));
