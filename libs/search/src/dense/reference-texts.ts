/**
 * Bland tools and requests, embedded beside the real ones. The mean of their vectors is what a model makes of a text
 * about nothing in particular. They are never search results.
 */
export const REFERENCE_TEXTS: readonly string[] = [
  'list items: List all the items in a collection',
  'create record: Create a new record with the given fields',
  'get status: Return the current status of a job',
  'update settings: Change the configuration of an account',
  'delete entry: Remove an entry by its identifier',
  'search: Find documents that match a query',
  'send message: Send a notification to a user',
  'analyze data: Compute statistics and generate a report',
  'convert: Turn content from one format into another',
  'assistant: Get recommendations, advice and information on many topics',
  '查询信息：根据条件返回详细结果',
  '管理任务：创建、修改和删除内容',
  'Can you help me with something?',
  'I would like to know more about this, please.',
  'What is the best way to do it?',
  'Show me the latest ones.',
  'How do I grow tomatoes in the garden?',
  'Who won the match last night?',
  'I need to prepare for a meeting next week.',
  'Find a good place for my family to visit.',
  'Why does this keep failing, and how can I fix it?',
  'How much would it cost to buy a new one?',
  '请帮我处理一下这件事',
  '我想了解最近有什么变化',
];
