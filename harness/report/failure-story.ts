import type { Violation } from '../invariants/invariant.js';
import type { Story } from './story.js';
import { traceLines, untoldLines } from './trace-lines.js';

/** A story and its violations, for a terminal. What follows a message's first line, such as a stack, goes below. */
export function failureStoryLines(story: Story, violations: readonly Violation[]): string[] {
  const firstLine = (text: string): string => text.split('\n', 1)[0] as string;
  const brief = story.map((entry) => (entry?.type === 'violation' ? { ...entry, text: firstLine(entry.text) } : entry));
  const briefViolations = violations.map((violation) => ({ ...violation, message: firstLine(violation.message) }));
  const details = violations.flatMap(({ message }) => message.split('\n').slice(1));
  return [...traceLines(brief), ...untoldLines(brief, briefViolations), ...details.map((line) => `        ${line}`)];
}
