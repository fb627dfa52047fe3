import { FormGroup } from '@angular/forms';
import { control, trimmedLinesOf } from '../../kit/forms/controls';
import { pairsControl, recordOf } from '../../kit/forms/pairs-control';
import type { Rule } from './members';

type Selector = Rule['tools'];
type Scope = 'all' | 'some' | 'none';

export type RuleForm = ReturnType<typeof ruleForm>;

const selectorForm = (selector: Selector) =>
  new FormGroup({
    scope: control<Scope>(selector === 'all' ? 'all' : selector.length > 0 ? 'some' : 'none'),
    names: control(selector === 'all' ? '' : selector.join('\n')),
  });

const selectorOf = ({ scope, names }: { scope: Scope; names: string }): Selector =>
  scope === 'all' ? 'all' : scope === 'some' ? trimmedLinesOf(names) : [];

export const ruleForm = (rule: Rule) =>
  new FormGroup({
    serverTags: pairsControl(rule.serverTags),
    tools: selectorForm(rule.tools),
    exceptTools: control(rule.exceptTools.join('\n')),
    readOnly: control(rule.readOnly),
    prompts: selectorForm(rule.prompts),
    resources: selectorForm(rule.resources),
  });

export const ruleOf = (typed: ReturnType<RuleForm['getRawValue']>): Rule => ({
  serverTags: recordOf(typed.serverTags),
  tools: selectorOf(typed.tools),
  exceptTools: trimmedLinesOf(typed.exceptTools),
  readOnly: typed.readOnly,
  prompts: selectorOf(typed.prompts),
  resources: selectorOf(typed.resources),
});
