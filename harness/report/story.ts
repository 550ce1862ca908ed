import { isProbe } from '../facts/order-record.js';
import type { Violation } from '../invariants/invariant.js';
import type { Scenario } from '../scenario/scenario.js';
import { type RunResult, type SimulateOptions, simulate } from '../simulate/simulate.js';
import type { TraceEntry } from '../trace/trace.js';

/** Entries of a trace, with `null` wherever some were left out. */
export type Story = readonly (TraceEntry | null)[];

export interface StoryLength {
  /** How many entries to keep ahead of the first violation, and of each later one. */
  readonly lead: number;
  readonly laterLead: number;
  /** How many more to keep, from the start, about the orders concerned. Half as many of the latest faults, kills and mass cancels are kept too. */
  readonly background: number;
  /** Whether to tell an entry. A drop copy that the gateway acted on is told in any case. */
  shows(entry: TraceEntry, violations: readonly Violation[]): boolean;
}

/** A line that has come this often, with no change at the venue, is a retry, and says nothing new. */
const REPEATS_MAX = 2;

/** A scenario this short has usually been shrunk, so each of its steps is a cause. This many lines tell of them. */
const FEW_STEPS_MAX = 16;
const CAUSES_MAX = 40;
const CAUSES: ReadonlySet<TraceEntry['type']> = new Set(['intent', 'fault', 'venue', 'notice']);

/** A story that would leave out no more than this of its opening starts at the start. */
const OPENING_MAX = 6;

/** The entries that the gateway handles, and after which its view is read. */
const TURNS: ReadonlySet<TraceEntry['type']> = new Set(['intent', 'report', 'copy', 'notice']);

/** For a terminal: what was asked, what went wrong, and what the gateway was told. */
export const BRIEF: StoryLength = {
  lead: 14,
  laterLead: 5,
  background: 10,
  shows({ type, kind }, violations) {
    const concerns = (...names: string[]): boolean => violations.some(({ invariant }) => names.includes(invariant));
    if (type === 'copy' || type === 'alert') return concerns('open-break', 'late-alert');
    if (type === 'sessionIn' || type === 'sessionOut')
      return concerns('resend-storm', 'out-of-sequence', 'retry-after', 'stale-order');
    return type !== 'venue' || kind !== 'ack';
  },
};

/** Runs a failed scenario again, and keeps the few entries that led to each violation. */
export async function storyOf(
  scenario: Scenario,
  options: SimulateOptions,
  failed: RunResult,
  length = BRIEF,
): Promise<Story> {
  const { violations } = failed;
  const orders = new Set(violations.flatMap(({ order }) => order ?? []));
  const kept = new Map<number, TraceEntry>();
  const counts = new Map<string, number>();
  let recent: [number, TraceEntry][] = [];
  let [index, backgroundCount, lastViolationIndex] = [0, 0, -1];
  const opening: TraceEntry[] = [];
  const faults: [number, TraceEntry][] = [];
  const retries = new WeakSet<TraceEntry>();
  const hasFewSteps = (scenario.steps?.length ?? 0) <= FEW_STEPS_MAX && scenario.strategy === undefined;
  const causes = new Set<string>();
  let intent: TraceEntry | undefined;
  const take = (entry: TraceEntry, wasActedOn: boolean): void => {
    const isEcho =
      length === BRIEF && entry.type === 'request' && intent?.atNs === entry.atNs && intent.text === entry.text;
    intent = entry.type === 'intent' ? entry : undefined;
    if (isEcho || !(wasActedOn || length.shows(entry, violations))) return;
    if (index < OPENING_MAX) opening.push(entry);
    // The lines of a step that repeats differ only in the numbers of their orders and fills.
    const text = hasFewSteps ? entry.text.replace(/#\d+| \(e\d+\)/g, '') : entry.text;
    const count = (counts.get(text) ?? 0) + 1;
    const isAskedOrDone = entry.type === 'intent' || entry.type === 'venue';
    if (counts.size > 1000 || (entry.type === 'venue' && (count === 1 || !hasFewSteps))) counts.clear();
    counts.set(text, count);
    const isRetry = isProbe(entry.order) ? count > 1 : count > REPEATS_MAX && (!isAskedOrDone || text !== entry.text);
    const isBackground = entry.order !== undefined && orders.has(entry.order) && !isRetry;
    if (isBackground && backgroundCount++ < length.background) kept.set(index, entry);
    if (hasFewSteps && CAUSES.has(entry.type) && causes.size < CAUSES_MAX && !causes.has(text)) {
      causes.add(text);
      kept.set(index, entry);
    }
    const isFaultOrKill = entry.type === 'fault' || entry.kind === 'kill' || entry.kind === 'cancelAll';
    if (isFaultOrKill && faults.push([index, entry]) > length.background / 2) faults.shift();
    // A retry is kept only if a violation follows it at once.
    const previous = recent.at(-1);
    if (entry.type !== 'violation' && previous !== undefined && retries.has(previous[1])) recent.pop();
    if (isRetry) retries.add(entry);
    if (recent.push([index++, entry]) > 2 * length.lead) recent = recent.slice(-length.lead - 1);
    if (entry.type !== 'violation') return;
    for (const [at, each] of faults.splice(0)) kept.set(at, each);
    for (const [at, each] of recent.slice(-1 - (lastViolationIndex < 0 ? length.lead : length.laterLead)))
      kept.set(at, each);
    if (lastViolationIndex < 0 && index - 1 - length.lead <= OPENING_MAX)
      for (const [at, each] of opening.entries()) kept.set(at, each);
    lastViolationIndex = index - 1;
  };
  await simulate(scenario, { ...options, seed: failed.seed, trace: watchingCopies(take) });
  const indexes = [...kept.keys()].filter((at) => at <= lastViolationIndex).sort((a, b) => a - b);
  return indexes.flatMap((at, place) => [
    ...(at > (indexes[place - 1] ?? -1) + 1 ? [null] : []),
    kept.get(at) as TraceEntry,
  ]);
}

/**
 * Passes a trace on, and says of each drop copy whether it changed the gateway's view, made it speak or broke a rule. A
 * gateway that books from the drop copy can be led astray by it. That shows only afterwards, so a copy waits for the
 * next entry.
 */
function watchingCopies(take: (entry: TraceEntry, wasActedOn: boolean) => void): (entry: TraceEntry) => void {
  const views = new Map<string | undefined, string>();
  const viewOf = ({ gauges }: TraceEntry): string => `${gauges?.position} ${gauges?.worstLong} ${gauges?.worstShort}`;
  let turn: TraceEntry | undefined;
  let copy: TraceEntry | undefined;
  return (entry) => {
    if (copy !== undefined)
      take(
        copy,
        (entry.type === 'violation' && entry.atNs === copy.atNs) || viewOf(copy) !== views.get(copy.gauges?.symbol),
      );
    copy = entry.type === 'copy' ? entry : undefined;
    if (TURNS.has(entry.type)) {
      if (turn?.gauges !== undefined) views.set(turn.gauges.symbol, viewOf(turn));
      turn = entry;
    }
    if (copy === undefined) take(entry, false);
  };
}
