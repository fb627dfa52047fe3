import { getEncoding } from 'js-tiktoken';
import { estimateTokens } from './estimate-tokens.ts';

const encoding = getEncoding('o200k_base');

test.each([
  ['English', 'Lists the open issues of a repository, newest first, with their labels and authors.'],
  ['Chinese', '列出仓库中所有未关闭的问题，按创建时间从新到旧排序，并返回标签和作者。'],
  ['Japanese', 'リポジトリの未解決の課題を新しい順に一覧表示し、ラベルと作成者を返します。'],
  ['Korean', '저장소의 열린 이슈를 최신순으로 나열하고 라벨과 작성자를 반환합니다.'],
  ['Russian', 'Выводит открытые задачи репозитория, начиная с новых, вместе с метками и авторами.'],
])('a definition in %s is estimated within 20%%', (_, description) => {
  const inputSchema = { type: 'object', properties: { repository: { type: 'string', description } } };
  const text = JSON.stringify({ name: 'github-list_issues', description, inputSchema });
  expect(Math.abs(estimateTokens(text) / encoding.encode(text).length - 1)).toBeLessThan(0.2);
});
