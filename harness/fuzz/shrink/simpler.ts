import { MICROSECOND_NS, MILLISECOND_NS, SECOND_NS } from '../../../src/protocol/basics.js';
import { instrumentOf } from '../../../src/protocol/instruments.js';
import { forEachAmount } from '../../scenario/amounts.js';
import { defaultProfileName, instrumentsOf } from '../../scenario/resolve.js';
import { fieldsOf, type Scenario, type Step, verbOf } from '../../scenario/scenario.js';
import type { Trial } from './fewer-steps.js';

type Fields = Readonly<Record<string, unknown>>;

const ROUND_TIMES_NS = [0, 10, 50, 100, 200, 500]
  .map((micros) => micros * MICROSECOND_NS)
  .concat(
    [1, 2, 5, 10, 50, 100, 500].map((millis) => millis * MILLISECOND_NS),
    [1, 2, 3, 5, 10, 20, 60, 120, 3600, 86_400].map((seconds) => seconds * SECOND_NS),
  );
const ROUND_COUNTS = [1, 2, 3, 5, 10, 100, 1000];

/** What a step can do without, and which of its numbers can be made smaller. */
const OPTIONAL_KEYS = [
  'times',
  'every',
  'on',
  'count',
  'silent',
  'midSend',
  'afterWrites',
  'cancels',
  'after',
  'tif',
  'symbol',
  'retryAfter',
  'fill',
];
const TIME_KEYS = ['for', 'by', 'after', 'every'];
const COUNT_KEYS = ['count', 'times', 'afterWrites'];

export function omit<Shape extends object>(fields: Shape, key: string): Shape {
  return Object.fromEntries(Object.entries(fields).filter(([name]) => name !== key)) as Shape;
}

/** Tries the run over objects in place of bytes, which shows whether the wire has a part in the failure. */
export async function dropProtocol(trial: Trial): Promise<void> {
  const { network, venue, steps = [] } = trial.best;
  if (network?.protocol === undefined) return;
  const overObjects = steps.map(({ crash, ...step }) =>
    crash === undefined
      ? step
      : { ...step, crash: crash.afterWrites === undefined ? crash : { for: crash.for, midSend: true } },
  );
  await trial.attempt({
    ...trial.best,
    network: omit(network, 'protocol'),
    venue: { profile: defaultProfileName(network.protocol), ...venue },
    steps: overObjects,
  });
}

/** Leaves out each setting that the failure does not need, except those in `fixed`. */
export async function dropSettings(trial: Trial, fixed: Scenario): Promise<void> {
  for (const section of ['network', 'venue', 'gateway'] as const) {
    for (const key of Object.keys(trial.best[section] ?? {})) {
      if (['profile', 'protocol', 'options'].includes(key) || key in (fixed[section] ?? {})) continue;
      const rest = omit(trial.best[section] ?? {}, key);
      await trial.attempt(
        Object.keys(rest).length === 0 ? omit(trial.best, section) : { ...trial.best, [section]: rest },
      );
    }
  }
  for (const key of ['expect', 'duration', 'seed']) if (key in trial.best) await trial.attempt(omit(trial.best, key));
}

/** Makes each step plainer: fewer options, smaller quantities, rounder times. */
export async function simplifySteps(trial: Trial): Promise<void> {
  const instruments = instrumentsOf(trial.best);
  const lots = new Map<unknown, number>();
  forEachAmount(
    trial.best,
    ({ step, path, symbol }) => step && lots.set(path[1], instrumentOf(instruments, symbol).lot),
  );
  for (let index = 0; index < (trial.best.steps?.length ?? 0); index++) {
    for (let isSimpler = true; isSimpler; ) {
      const { steps = [] } = trial.best;
      isSimpler = false;
      for (const step of simplerSteps(steps[index] as Step, steps.slice(0, index), lots.get(index) ?? 1)) {
        isSimpler = await trial.attempt({ ...trial.best, steps: steps.with(index, step) });
        if (isSimpler) break;
      }
    }
  }
}

function* simplerSteps(step: Step, earlier: readonly Step[], lot: number): Generator<Step> {
  if ((step.kill ?? step.cancelAll) !== undefined) {
    for (const { new: placed } of earlier) if (placed !== undefined) yield { at: step.at, cancel: placed.id };
  }
  const verb = verbOf(step);
  yield* simplerFields(step, lot);
  for (const fields of simplerFields(fieldsOf(step), lot)) yield { ...step, [verb]: fields };
}

function* simplerFields<Shape extends Fields>(fields: Shape, lot: number): Generator<Shape> {
  for (const [key, value] of Object.entries(fields)) {
    // `fill` is a verb too, and only the number of a fill is optional.
    if (OPTIONAL_KEYS.includes(key) && (key !== 'fill' || typeof value === 'number'))
      yield key === 'times' ? omit(omit(fields, 'every'), key) : omit(fields, key);
    if (typeof value !== 'number') continue;
    for (const round of roundValues(key, lot)) if (round < value) yield { ...fields, [key]: round };
  }
}

function roundValues(key: string, lot: number): readonly number[] {
  if (key === 'qty') return ROUND_COUNTS.map((lots) => lots * lot);
  if (TIME_KEYS.includes(key)) return ROUND_TIMES_NS.slice(1);
  return COUNT_KEYS.includes(key) ? ROUND_COUNTS : [];
}

/** Closes up the time before each step, moving all that follow with it, and then rounds each step's own time. */
export async function tightenTimes(trial: Trial): Promise<void> {
  for (let index = 0; index < (trial.best.steps?.length ?? 0); index++) {
    const { steps = [] } = trial.best;
    const beforeNs = steps[index - 1]?.at ?? 0;
    const atNs = steps[index]?.at ?? 0;
    const rounded = [1, 2, 3]
      .map((figures) => Number(atNs.toPrecision(figures)))
      .filter((roundNs) => roundNs >= beforeNs);
    const earlier = ROUND_TIMES_NS.map((gapNs) => beforeNs + gapNs).filter((earlierNs) => earlierNs < atNs);
    const isRound = ROUND_TIMES_NS.includes(atNs - beforeNs);
    for (const newNs of [...earlier, ...(isRound ? [] : rounded)]) {
      if (newNs === atNs) break;
      const moved = steps.map((step, place) => (place < index ? step : { ...step, at: (step.at ?? 0) + newNs - atNs }));
      if (await trial.attempt({ ...trial.best, steps: moved })) break;
    }
  }
}
