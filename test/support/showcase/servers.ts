import { EVERYTHING } from '../everything.ts';
import { fixture, offering } from '../hub.ts';

const READS = { readOnlyHint: true };
const DESTROYS = { destructiveHint: true };

const tool = (name: string, description: string, required: string[], annotations = {}) => ({
  name,
  description,
  annotations,
  inputSchema: {
    type: 'object',
    properties: Object.fromEntries(required.map((one) => [one, { type: 'string' }])),
    required,
  },
});

/** Sample servers: the fixture, listing these tools. */
export const SAMPLES = {
  tracker: {
    description: 'Issues and sprints',
    tags: { team: 'engineering' },
    tools: [
      tool('search_issues', 'Finds issues by words, label, assignee or state.', ['query'], READS),
      tool('create_issue', 'Files a new issue, such as a bug report, in a project.', ['project', 'title']),
      tool('comment_on_issue', 'Adds a comment to an issue.', ['id', 'text']),
      tool('close_issue', 'Closes an issue as done, or as not planned.', ['id']),
      tool('list_sprints', 'Lists the sprints of a project, with their dates.', ['project'], READS),
    ],
  },
  wiki: {
    description: 'Handbooks and runbooks',
    tags: { team: 'support' },
    tools: [
      tool('search_pages', 'Searches the titles and the text of all pages.', ['query'], READS),
      tool('read_page', 'Gives a page as Markdown.', ['id'], READS),
      tool('delete_page', 'Deletes a page with its history.', ['id'], DESTROYS),
    ],
  },
  warehouse: {
    description: 'SQL on sales and usage data',
    tags: { team: 'data', env: 'production' },
    tools: [
      tool('run_query', 'Runs a SELECT statement, and gives its rows.', ['sql'], READS),
      tool('list_tables', 'Lists the tables of a schema.', ['schema'], READS),
      tool('describe_table', 'Gives the columns of a table, with their types.', ['table'], READS),
    ],
  },
  calendar: {
    description: 'Meetings and rooms',
    tags: {},
    tools: [
      tool('find_free_slot', 'Finds times at which all attendees are available.', ['attendees'], READS),
      tool('create_event', 'Schedules a meeting, and invites its attendees.', ['title', 'start']),
      tool('list_events', 'Lists the appointments of a day.', ['day'], READS),
      tool('book_room', 'Reserves a meeting room.', ['room', 'start']),
      tool('cancel_event', 'Cancels a meeting, and tells its attendees.', ['id'], DESTROYS),
    ],
  },
};

/** As the config file has them: the samples, the reference server, one that fails and one that is disabled. */
export function showcaseServers() {
  const samples = Object.entries(SAMPLES).map(([name, { tools, ...rest }]) => [
    name,
    { ...offering(...tools), ...rest },
  ]);
  return {
    ...Object.fromEntries(samples),
    everything: { command: process.execPath, args: [EVERYTHING], description: "The MCP project's reference server" },
    billing: { command: 'billing-server-that-is-not-installed', description: 'Invoices and refunds' },
    archive: { ...fixture(), enabled: false, description: 'Closed projects' },
  };
}
