import { statSync } from 'node:fs';
import { InputError } from '../../formats/input-error.js';
import { plural } from '../../formats/text.js';
import { problemsOf } from '../../scenario/check.js';
import type { Scenario, Step } from '../../scenario/scenario.js';
import { formatScenario } from '../../scenario/write.js';
import { simulate } from '../../simulate/simulate.js';
import { LogLedger } from '../audit/ledger.js';
import type { Place } from '../findings.js';
import { type Draft, draftOf } from './draft.js';
import type { SourcedStep } from './order-steps.js';
import { type Selection, selectOrders } from './selection.js';

export interface ImportOptions extends Selection {
  /** Scales fractions to whole numbers and lists no instruments, for a gateway that does not support them. */
  readonly wholeNumbers?: boolean | undefined;
}

const ORDERS_MAX = 5000;
const STEPS_MAX = 50_000;
/** Bounds the steps that are run to find out which faults can stay. */
const TRIAL_STEPS_MAX = 200_000;

const COMMON_ASSUMPTIONS = [
  'The venue is the fix profile, with no throttle. Whatever it cancelled unasked is a step.',
  'The position starts flat, and no limit binds. Add your own under gateway.',
  'The expectations are what the venue reported, with each execution counted once.',
];

/**
 * Reads the logs twice: first to choose the orders, and then to keep the messages of those alone. In the result,
 * `orders` has the log's id for each of the scenario's orders, which is never written to the file, and `differences`
 * says where the bundled gateway does not end as the log does.
 */
export async function importLog(logs: readonly string[], options: ImportOptions = {}) {
  const pipe = logs.find((log) => statSync(log, { throwIfNoEntry: false })?.isFIFO());
  if (pipe !== undefined)
    throw new InputError(`${pipe}: import reads a log twice, and a pipe only once; save it to a file`);
  const { indexes, sidelessCount } = await chooseOrders(logs, options);
  const draft = draftOf(await new LogLedger(undefined, indexes).read(logs), options.wholeNumbers ?? false);
  if (draft.steps.length === 0) throw new InputError(`${logs.join(', ')}: the log says too little of these orders`);
  if (draft.steps.length > STEPS_MAX) throw tooMany(plural(draft.steps.length, 'step'), STEPS_MAX);
  const { omitted, differences } = await fitFaults(draft);
  // Files are named by number, since a log's name often holds the CompIDs.
  const where = ({ file, line }: Place): string =>
    logs.length > 1 ? `log ${logs.indexOf(file) + 1}, line ${line}` : `line ${line}`;
  const named = [...omitted].slice(0, 10).map(({ fault, source }) => `the ${fault} (${where(source)})`);
  const more = omitted.size > named.length ? ` and ${omitted.size - named.length} more` : '';
  const assumptions = [
    ...COMMON_ASSUMPTIONS,
    ...draft.notes,
    ...(sidelessCount > 0 ? [`Left out, as neither a buy nor a sell: ${plural(sidelessCount, 'order')}.`] : []),
    ...(omitted.size > 0 ? [`Left out, since recovering may hold up later steps: ${named.join(', ')}${more}.`] : []),
  ];
  const { scenario, sources } = assemble(draft, omitted);
  const text = formatScenario(scenario, {
    header: ['Imported from a log. Assumptions:', ...assumptions.map((each) => `- ${each}`)].join('\n'),
    step: (_, index) =>
      sources[index] && [where(sources[index].source), sources[index].remark].filter(Boolean).join(', '),
  });
  return { scenario, text, assumptions, orders: draft.logIds, differences };
}

/** Returns only indexes, so that the first reading of the logs is freed before the second. */
async function chooseOrders(logs: readonly string[], selection: Selection) {
  const orders = selectOrders(await new LogLedger().read(logs), selection);
  const indexes = new Set(orders.filter(({ side }) => side !== undefined).map(({ index }) => index));
  if (indexes.size > ORDERS_MAX) throw tooMany(plural(indexes.size, 'order'), ORDERS_MAX);
  return { indexes, sidelessCount: orders.length - indexes.size };
}

function tooMany(what: string, limit: number): InputError {
  return new InputError(`${what} are over the limit of ${limit} for a scenario; choose with --order, --from or --to`);
}

/** Builds the scenario without the omitted faults. An omitted reject stays, with a reason that disturbs no gateway. */
function assemble(draft: Draft, omitted: ReadonlySet<SourcedStep>): { scenario: Scenario; sources: SourcedStep[] } {
  const sources = draft.steps.filter((each) => !omitted.has(each) || each.step.reject !== undefined);
  const steps = sources.map((each): Step => {
    const { at, reject } = each.step;
    return reject && omitted.has(each) ? { at, reject: { ...reject, reason: 'other' } } : each.step;
  });
  return { scenario: { ...draft.setup, steps: [...steps, ...draft.checks] }, sources };
}

/** Keeps as many of the log's faults as let a right gateway still carry out the log's intents. */
async function fitFaults(draft: Draft): Promise<{ omitted: Set<SourcedStep>; differences: string[] }> {
  // Leaving faults out cannot make a scenario invalid, so it is checked only once.
  const [problem] = problemsOf(assemble(draft, new Set()).scenario);
  if (problem !== undefined) throw new InputError(`this log makes no scenario: ${problem.message}`);
  const differencesWithout = async (omitted: ReadonlySet<SourcedStep>): Promise<string[]> =>
    (await simulate(assemble(draft, omitted).scenario)).violations.map(({ message }) => message);
  const differences = await differencesWithout(new Set());
  const faults = draft.steps.filter(({ fault }) => fault !== undefined);
  let omitted = new Set(faults);
  if (differences.length === 0 || (await differencesWithout(omitted)).length > 0)
    return { omitted: new Set(), differences };
  for (const fault of faults.slice(0, Math.min(200, TRIAL_STEPS_MAX / draft.steps.length))) {
    const fewer = new Set([...omitted].filter((each) => each !== fault));
    if ((await differencesWithout(fewer)).length === 0) omitted = fewer;
  }
  return { omitted, differences: [] };
}
