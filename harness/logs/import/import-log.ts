import { statSync } from 'node:fs';
import { InputError } from '../../formats/input-error.js';
import { plural } from '../../formats/text.js';
import { DAY_NS, parseTime, TIME_ADVICE } from '../../formats/time.js';
import { problemsOf } from '../../scenario/check.js';
import type { Scenario, Step } from '../../scenario/scenario.js';
import { formatScenario } from '../../scenario/write.js';
import { simulate } from '../../simulate/simulate.js';
import { LogLedger } from '../audit/ledger.js';
import type { LoggedOrder } from '../audit/logged-order.js';
import type { Place } from '../read/log-message.js';
import { type Draft, draftOf } from './draft.js';
import type { Sourced } from './order-steps.js';

export interface Selection {
  readonly order?: readonly string[] | undefined;
  readonly from?: string | undefined;
  readonly to?: string | undefined;
}

export interface Imported {
  readonly scenario: Scenario;
  readonly text: string;
  readonly assumptions: readonly string[];
  /** The scenario's name for each order, and the log's. It is never written to the file. */
  readonly orders: Readonly<Record<string, string>>;
  /** Where the bundled gateway does not end as the log does, if anywhere. */
  readonly differences: readonly string[];
}

export const ORDERS_MAX = 5000;
const STEPS_MAX = 50_000;
/** Bounds the steps that are run to find out which faults can stay. */
const TRIAL_STEPS_MAX = 200_000;

const ALWAYS = [
  'The venue is the fix profile, with no throttle. Whatever it cancelled unasked is a step.',
  'The position starts flat, and no limit binds. Add your own under gateway.',
  'The expectations are what the venue reported, with each execution counted once.',
];

/** Reads the logs twice: first to choose the orders, and then to keep the messages of those alone. */
export async function importLog(logs: readonly string[], selection: Selection = {}): Promise<Imported> {
  const pipe = logs.find((log) => statSync(log, { throwIfNoEntry: false })?.isFIFO());
  if (pipe !== undefined)
    throw new InputError(`${pipe}: import reads a log twice, and a pipe only once; save it to a file`);
  const { chosen, sidelessCount } = choose(await new LogLedger().read(logs), selection);
  const ledger = await new LogLedger(undefined, (index) => chosen.has(index)).read(logs);
  const draft = draftOf(ledger);
  if (draft.steps.length === 0) throw new InputError(`${logs.join(', ')}: the log says too little of these orders`);
  if (draft.steps.length > STEPS_MAX) throw tooMany(plural(draft.steps.length, 'step'), STEPS_MAX);
  const { omitted, differences } = await fitFaults(draft);
  // A log's name often holds the CompIDs.
  const where = ({ file, line }: Place): string =>
    logs.length > 1 ? `log ${logs.indexOf(file) + 1}, line ${line}` : `line ${line}`;
  const named = [...omitted].slice(0, 10).map(({ fault, source }) => `the ${fault?.name} (${where(source)})`);
  const more = omitted.size > named.length ? ` and ${omitted.size - named.length} more` : '';
  const assumptions = [
    ...ALWAYS,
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
  const orders = Object.fromEntries([...draft.names].map(([order, name]) => [name, order.id]));
  return { scenario, text, assumptions, orders, differences };
}

function choose(
  ledger: LogLedger,
  { order: ids, from, to }: Selection,
): { chosen: Set<number>; sidelessCount: number } {
  const named = ids?.flatMap((id) => {
    const found = ledger.sessions.flatMap(({ book }) => book.named(id) ?? []);
    const all = [...found, ...ledger.orders.filter((order) => order.id === id)];
    if (all.length === 0) throw new InputError(`--order ${id}: the log has no such ClOrdID or OrderID`);
    return all;
  });
  const fromNs = timeIn(ledger, '--from', from) ?? Number.NEGATIVE_INFINITY;
  const toNs = timeIn(ledger, '--to', to) ?? Number.POSITIVE_INFINITY;
  const isInRange = ({ firstAtNs, lastAtNs }: LoggedOrder): boolean =>
    firstAtNs <= toNs && Math.max(firstAtNs, lastAtNs) >= fromNs;
  const orders = [...new Set(named ?? ledger.orders)].filter((order) => !order.isCopy && isInRange(order));
  const chosen = new Set(orders.filter(({ side }) => side !== undefined).map(({ index }) => index));
  if (chosen.size > ORDERS_MAX) throw tooMany(plural(chosen.size, 'order'), ORDERS_MAX);
  if (chosen.size > 0) return { chosen, sidelessCount: orders.length - chosen.size };
  if ((from ?? to) === undefined) throw new InputError('the log has no order to import');
  const [firstNs, lastNs] = spanOf(ledger);
  throw new InputError(
    `no order lies in that range; the log runs from ${ledger.clock.format(firstNs)} to ${ledger.clock.format(lastNs)} UTC`,
  );
}

function tooMany(what: string, limit: number): InputError {
  return new InputError(`${what} are over the limit of ${limit} for a scenario; choose with --order, --from or --to`);
}

function spanOf({ sessions }: LogLedger): [number, number] {
  return [
    Math.min(...sessions.map(({ firstAtNs }) => firstAtNs)),
    Math.max(...sessions.map(({ lastAtNs }) => lastAtNs)),
  ];
}

function timeIn(ledger: LogLedger, flag: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  const time = parseTime(text.trim().replace(/^\d\d?:\d\d$/, '$&:00'));
  if (time === undefined) throw new InputError(`${flag} ${text}: write ${TIME_ADVICE}`);
  const [firstNs, lastNs] = spanOf(ledger);
  const { originDay } = ledger.clock;
  if (time.kind === 'offset') return Number(time.ns) + (originDay === undefined && firstNs < 3600e9 ? 0 : firstNs);
  if (time.kind === 'date') {
    if (originDay === undefined) throw new InputError(`${flag} ${text}: the log has no dates; write only the time`);
    return Number(time.ns - BigInt(originDay) * BigInt(DAY_NS));
  }
  if (lastNs - firstNs >= DAY_NS) throw new InputError(`${flag} ${text}: the log has several days; write the date too`);
  return Number(time.ns) + Math.round(((firstNs + lastNs) / 2 - Number(time.ns)) / DAY_NS) * DAY_NS;
}

function assemble(draft: Draft, omitted: ReadonlySet<Sourced>): { scenario: Scenario; sources: Sourced[] } {
  const sources = draft.steps.filter((each) => !omitted.has(each) || each.fault?.fallback !== undefined);
  const steps = sources.map((each) => (omitted.has(each) ? (each.fault?.fallback as Step) : each.step));
  return { scenario: { ...draft.setup, steps: [...steps, ...draft.checks] }, sources };
}

/** Keeps as many of the log's faults as let a right gateway still carry out the log's intents. */
async function fitFaults(draft: Draft): Promise<{ omitted: Set<Sourced>; differences: string[] }> {
  const differencesWithout = async (omitted: ReadonlySet<Sourced>): Promise<string[]> => {
    const { scenario } = assemble(draft, omitted);
    const [problem] = problemsOf(scenario);
    if (problem !== undefined) throw new InputError(`this log makes no scenario: ${problem.message}`);
    return (await simulate(scenario)).violations.map(({ message }) => message);
  };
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
