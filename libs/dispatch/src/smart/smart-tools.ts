import { Injectable } from '@nestjs/common';
import { ViewsService, type View } from '@toolway/view';
import { inputOf, READ_ONLY, textResult, type MetaTool } from '../meta/meta-tool.ts';
import { REQUEST_OPTIONS, ToolRunner } from '../meta/tool-runner.ts';
import { targetIn } from '../meta/tool-target.ts';
import { Router } from '../router.ts';
import { SearchToolsTool } from './search-tools.tool.ts';
import { detailsOf } from './tool-summary.ts';

/** Only then is it worth the tokens to tell of tags. A client that keeps to the schema could not send them otherwise. */
const hasChoiceByTags = (view: View): boolean =>
  view.servers.some((server) => {
    const instances = view.instancesOf(server);
    return instances.length > 1 && instances.some(({ tags }) => Object.keys(tags).length > 0);
  });

/** The tools of the mode `smart`. */
@Injectable()
export class SmartTools {
  readonly tools: MetaTool[];

  constructor(search: SearchToolsTool, views: ViewsService, router: Router, runner: ToolRunner) {
    const describeTool: MetaTool = {
      name: 'describe_tool',
      describe: () => ({
        description: "Get a tool's whole definition.",
        ...inputOf({ toolName: { type: 'string' } }, 'toolName'),
        ...READ_ONLY,
      }),
      async run(context, args) {
        const entry = await router.tool(context, targetIn(args));
        const text = views.of(context.endpoint, context.principal).resources.textOf(entry);
        return textResult(`{"tool":${detailsOf(entry, text)},"metadata":{"message":"Run it with call_tool."}}`);
      },
    };
    const properties = {
      toolName: { type: 'string', description: 'The "name" from the search.' },
      arguments: { type: 'object', additionalProperties: true },
    };
    const callTool: MetaTool = {
      name: 'call_tool',
      describe: (view) => ({
        description: 'Run a tool that search_tools found.',
        ...inputOf({ ...properties, requestOptions: hasChoiceByTags(view) ? REQUEST_OPTIONS : undefined }, 'toolName'),
      }),
      run: (context, args, params) => runner.prepare(context, targetIn(args), args, params),
    };
    this.tools = [search, describeTool, callTool];
  }
}
