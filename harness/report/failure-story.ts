import { formatNumber } from '../formats/text.js';
import type { Violation } from '../invariants/invariant.js';
import type { Scenario } from '../scenario/scenario.js';
import type { Story } from './story.js';
import { missingViolationLines, traceLines } from './trace-lines.js';
import { relevantRules } from './venue-rules.js';

const SETTINGS = ['maxLong', 'maxShort', 'rate', 'burst', 'cancelReserve'] as const;

/** A failure as lines for a terminal: its story, any stack trace, and the venue's rules and the settings that matter. */
export function failureStoryLines(scenario: Scenario, story: Story, violations: readonly Violation[]): string[] {
  const settings = SETTINGS.flatMap((key) => {
    const value = scenario.gateway?.[key];
    return value === undefined ? [] : `${key} ${formatNumber(value)}`;
  });
  return [
    ...traceLines(story),
    ...missingViolationLines(story, violations),
    ...violations.flatMap(({ message }) => message.split('\n').slice(1)).map((line) => `        ${line}`),
    ...relevantRules(scenario, story, violations).map((rule) => `  venue   ${rule}`),
    ...(settings.length === 0 ? [] : [`  gateway ${settings.join(', ')}`]),
  ];
}
