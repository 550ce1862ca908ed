import type { z } from 'zod';
import { InputError, type Problem } from '../formats/input-error.js';
import { problemsOf } from './check.js';
import type { Scenario } from './scenario.js';
import { scenarioSchema } from './schema.js';

/** Says where a path is, such as `file.yaml:3:7`. */
export type Locate = (path: readonly PropertyKey[]) => string;

const PROBLEMS_SHOWN = 5;

/** Checks data in a scenario file's spelling. Throws an `InputError` that says where it is wrong, and what to write. */
export function parseScenario(
  data: unknown,
  locate: Locate = () => 'scenario',
  check: (scenario: Scenario) => Iterable<Problem> = problemsOf,
): Scenario {
  const parsed = scenarioSchema.safeParse(data);
  const problems: Problem[] = [];
  for (const problem of parsed.success ? check(parsed.data) : problemsIn(parsed.error.issues, [])) {
    if (problems.push(problem) === PROBLEMS_SHOWN) break;
  }
  if (parsed.success && problems.length === 0) return parsed.data;
  const describe = ({ path, message }: Problem): string =>
    [locate(path), path.map((key) => String(key).slice(0, 60)).join('.'), message].filter(Boolean).join(': ');
  throw new InputError(problems.map(describe).join('\n'));
}

function problemsIn(issues: readonly z.core.$ZodIssue[], parent: readonly PropertyKey[]): Problem[] {
  // A misspelt key also leaves the right one missing, and that is not worth a line.
  const misspelt = new Set(issues.filter(({ code }) => code === 'unrecognized_keys').map(({ path }) => path.join('.')));
  const isEcho = ({ path, message }: z.core.$ZodIssue): boolean =>
    message.startsWith('missing') && misspelt.has(path.slice(0, -1).join('.'));
  return issues.flatMap((issue): Problem[] => {
    const path = [...parent, ...issue.path];
    if (isEcho(issue)) return [];
    if (issue.code === 'unrecognized_keys') return [{ path: [...path, issue.keys[0] ?? ''], message: issue.message }];
    const meant = issue.code === 'invalid_union' ? issue.errors.find((branch) => !isOtherForm(branch)) : undefined;
    return meant === undefined ? [{ path, message: issue.message }] : problemsIn(meant, path);
  });
}

/** Whether a branch of a union failed only because the value is of another kind altogether. */
function isOtherForm(issues: readonly z.core.$ZodIssue[]): boolean {
  return issues.every((issue) => {
    if (issue.path.length > 0) return false;
    if (issue.code === 'invalid_union') return issue.errors.every(isOtherForm);
    return issue.code === 'invalid_type' || issue.code === 'invalid_value';
  });
}
