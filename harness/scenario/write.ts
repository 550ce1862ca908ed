import { Document, isMap, isScalar, isSeq, visit } from 'yaml';
import { toDecimals } from './scale.js';
import type { Scenario, ScenarioFile, Step } from './scenario.js';
import { SCENARIO_VERSION, scenarioSchema } from './schema.js';

export interface Comments {
  readonly header?: string;
  /** Goes at the end of that step's line. */
  readonly step?: (step: Step, index: number) => string | undefined;
}

/** The scenario as a file would spell it. */
export function toScenarioFile(scenario: Scenario): ScenarioFile {
  return scenarioSchema.encode({ version: SCENARIO_VERSION, ...toDecimals(scenario) });
}

/** YAML with one line a step. Reading it gives the same scenario. */
export function formatScenario(scenario: Scenario, comments: Comments = {}): string {
  const document = new Document(toScenarioFile(scenario), { aliasDuplicateObjects: false });
  const steps = document.get('steps');
  visit(document, (_key, node) => {
    if ((isMap(node) || isSeq(node)) && node !== document.contents && node !== steps) node.flow = true;
    // Bare, it would be read as YAML's merge key.
    if (isScalar(node) && node.value === '<<') node.type = 'QUOTE_DOUBLE';
  });
  if (comments.header !== undefined)
    document.commentBefore = comments.header.replace(/\r\n?/g, '\n').replace(/^(?=.)/gm, ' ');
  for (const [index, node] of isSeq(steps) ? steps.items.entries() : []) {
    const comment = comments.step?.(scenario.steps?.[index] as Step, index);
    if (comment !== undefined && isMap(node)) node.comment = ` ${comment.replace(/\s+/g, ' ')}`;
  }
  return document.toString({ lineWidth: 0 });
}
