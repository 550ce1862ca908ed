import type { Violation } from '../invariants/invariant.js';
import type { Scenario } from '../scenario/scenario.js';
import type { Story } from './story.js';
import { traceLines, untoldLines } from './trace-lines.js';
import { relevantRules } from './venue-rules.js';

const SETTINGS = ['maxLong', 'maxShort', 'rate', 'burst', 'cancelReserve'] as const;

/** A story, its violations, and the rules and limits that bear on it, for a terminal. What follows a message's first line, such as a stack, goes below. */
export function failureStoryLines(scenario: Scenario, story: Story, violations: readonly Violation[]): string[] {
  const firstLine = (text: string): string => text.split('\n', 1)[0] as string;
  const brief = story.map((entry) => (entry?.type === 'violation' ? { ...entry, text: firstLine(entry.text) } : entry));
  const briefViolations = violations.map((violation) => ({ ...violation, message: firstLine(violation.message) }));
  const details = violations.flatMap(({ message }) => message.split('\n').slice(1));
  const settings = SETTINGS.flatMap((key) =>
    scenario.gateway?.[key] === undefined ? [] : `${key} ${scenario.gateway[key]}`,
  );
  const rules = violations.length === 0 ? [] : relevantRules(scenario, story, violations);
  return [
    ...traceLines(brief),
    ...untoldLines(brief, briefViolations),
    ...details.map((line) => `        ${line}`),
    ...rules.map((rule) => `  venue   ${rule}`),
    ...(violations.length === 0 || settings.length === 0 ? [] : [`  gateway ${settings.join(', ')}`]),
  ];
}
