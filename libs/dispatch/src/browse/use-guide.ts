import { LANGUAGES, type Language, type Settings } from '@toolway/settings';
import Negotiator from 'negotiator';
import type { Context } from '../context.ts';

export const GUIDE = { uri: 'hub://use-guide', name: 'How to use this hub', mimeType: 'text/markdown' };

const TEXTS: Record<Language, string> = {
  en: `# How to use this hub

1. Find a tool with \`search_tools\`, or look through \`list_servers\` and \`list_tools\`.
2. Read its input schema with \`get_tool\`.
3. Run it with \`call_tool\`, giving \`serverName\`, \`toolName\` and \`toolArgs\`.

\`hub://servers/{name}\` describes a server. Add \`/tools\` or \`/resources\` to list those; each resource can be read at the URI given there.
`,
  zh: `# 如何使用此网关

1. 用 \`search_tools\` 查找工具，或通过 \`list_servers\` 和 \`list_tools\` 逐个浏览。
2. 用 \`get_tool\` 读取工具的输入结构。
3. 用 \`call_tool\` 运行工具，传入 \`serverName\`、\`toolName\` 和 \`toolArgs\`。

\`hub://servers/{name}\` 描述一个服务器。在其后加上 \`/tools\` 或 \`/resources\` 可列出工具或资源；每个资源都可以按列出的 URI 读取。
`,
};

export function guideFor({ headers }: Context, { language, detectLanguage }: Settings): string {
  const asked = detectLanguage ? new Negotiator({ headers }).language([language, ...LANGUAGES]) : undefined;
  return TEXTS[(asked as Language | undefined) ?? language];
}
