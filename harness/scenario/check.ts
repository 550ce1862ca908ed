import { resolveSettings, SettingsError } from '../../src/gateway/settings.js';
import { detectorSettings } from '../../src/pacing/detector-settings.js';
import { SECOND_NS } from '../../src/protocol/basics.js';
import { hasDefaultScales } from '../../src/protocol/instruments.js';
import { DURATION_MAX_NS, formatDuration } from '../formats/duration.js';
import type { Problem } from '../formats/input-error.js';
import { usualMaxNs } from '../kernel/distribution.js';
import { CLASS_NAMES, type Profile, publishedRules, weightsOf } from '../profiles/profile.js';
import {
  amountProblems,
  limitProblems,
  reusedIdProblems,
  totalQtyProblems,
  unusedInstrumentProblems,
} from './check-amounts.js';
import { stepProblems } from './check-steps.js';
import { PlacedOrders } from './placed-orders.js';
import {
  defaultProfileName,
  FIXED_BY_OUCH,
  instrumentsOf,
  latenciesOf,
  profileOf,
  settingsOf,
  usableProfileOf,
} from './resolve.js';
import {
  faultLengthNs,
  impliedSymbol,
  listOf,
  ORDERS_MAX,
  type Scenario,
  type StrategySpec,
  tradedSymbols,
  verbsOf,
} from './scenario.js';

/** What is wrong with a well-formed scenario as a whole. */
export function* problemsOf(scenario: Scenario): Generator<Problem> {
  const { steps = [], strategy, duration } = scenario;
  // A step with `on` waits for a message, and one with `rate` draws only while something else keeps the run going.
  const isDriven = steps.some(({ on, rate }) => on === undefined && (rate === undefined || duration !== undefined));
  if (!isDriven && listOf(strategy).length === 0) {
    const advice =
      steps.length === 0 ? 'steps, or a strategy' : 'a step with only at, or a strategy, or a duration for a rate';
    yield { path: [], message: `nothing would happen; write ${advice}` };
  }
  yield* setupProblems(scenario);
  yield* strategyProblems(scenario);
  yield* marketProblems(scenario);
  if (steps.every((step) => verbsOf(step).length > 0)) yield* sizeProblems(scenario);
  yield* stepProblems(scenario, usableProfileOf(scenario), new PlacedOrders(steps));
  yield* symbolProblems(scenario);
  yield* unusedInstrumentProblems(scenario);
  yield* reusedIdProblems(scenario);
  yield* amountProblems(scenario);
  yield* totalQtyProblems(scenario, (spec) => spec.orders ?? (rateOf(spec, scenario) * (duration ?? 0)) / SECOND_NS);
}

/** What is wrong with a scenario that is served in its `network.protocol`. The client brings its own orders. */
export function* servedProblems(scenario: Scenario): Generator<Problem> {
  yield* setupProblems(scenario);
  yield* stepProblems(scenario, profileOf(scenario.venue, scenario.network?.protocol));
  yield* amountProblems(scenario);
}

/** What is wrong with the venue, the network and the gateway's settings. The steps need not exist yet. */
export function* setupProblems(scenario: Scenario): Generator<Problem> {
  const { venue, network: { protocol } = {} } = scenario;
  const profile = profileOf({ ...venue, profile: venue?.profile ?? defaultProfileName(protocol) });
  for (const [key, message] of venueMistakes(profile)) yield { path: ['venue', key], message };
  if (protocol === 'ouch') yield* ouchProblems(scenario);
  yield* limitProblems(scenario);
  const latencyMaxNs = Math.min(profile.queries ? profile.queries.requestTtl : profile.timeout, profile.timeout / 4);
  const latencies = [
    { path: ['network'], latency: latenciesOf(scenario) },
    ...(scenario.steps ?? []).flatMap(({ latency }, index) =>
      latency === undefined ? [] : [{ path: ['steps', index, 'latency'], latency }],
    ),
  ];
  for (const { path, latency } of latencies) {
    for (const direction of ['toVenue', 'fromVenue'] as const) {
      if (usualMaxNs(latency[direction] ?? 0) <= latencyMaxNs) continue;
      const advice = "lower it, or raise the venue's timeout and queries.requestTtl";
      yield {
        path: [...path, direction],
        message: `the venue gives up after ${formatDuration(latencyMaxNs)}; ${advice}`,
      };
    }
  }
  try {
    const { detector } = resolveSettings(settingsOf(scenario), publishedRules(profile));
    if (detector !== 'off') detectorSettings(detector);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    const key = error instanceof SettingsError ? (error.message.split(' ')[0] ?? '') : 'detector';
    yield { path: ['gateway', key], message: error.message };
  }
}

function* ouchProblems(scenario: Scenario): Generator<Problem> {
  const { venue = {} } = scenario;
  const profile = profileOf(venue, 'ouch');
  for (const key of FIXED_BY_OUCH) {
    if (venue[key] === undefined || String(venue[key]) === String(profile[key])) continue;
    yield { path: ['venue', key], message: 'OUCH leaves no choice here; leave it out, or use the protocol fix44' };
  }
  for (const [symbol, instrument] of Object.entries(instrumentsOf(scenario) ?? {})) {
    if (hasDefaultScales(instrument)) continue;
    const message = 'OUCH carries only whole quantities, and prices of up to four decimals; use the protocol fix44';
    yield { path: ['instruments', symbol], message };
  }
}

function* venueMistakes(profile: Profile): Generator<readonly [key: string, message: string]> {
  const { session, faults } = profile;
  if (profile.timeout < 2 * profile.heartbeat) yield ['timeout', 'write a timeout of at least two heartbeats'];
  if (!profile.ordered && session !== 'rest') yield ['ordered', `a ${session} session is one ordered stream`];
  if (profile.resendMax !== false && session !== 'fix') yield ['resendMax', 'only fix has resends; add profile: fix'];
  if (faults.includes('drop') && session === 'soup') yield ['faults', 'soup cannot lose a message; leave out drop'];
  if (faults.includes('resetSequence') && session !== 'fix') yield ['faults', 'only fix has resetSequence'];
  if (profile.queries === false && (session !== 'soup' || profile.duplicateId === 'rejectWhileOpen')) {
    yield [
      'queries',
      'no gateway could recover here; a venue without queries needs soup, and ids that are never reused',
    ];
  }
  for (const throttle of profile.throttle) {
    const capacity = throttle.window === 'bucket' ? (throttle.burst ?? throttle.limit) : throttle.limit;
    const heaviest = Math.max(...Object.values(weightsOf(throttle)));
    if (heaviest > capacity) yield ['throttle', 'a weight is above the limit; lower it'];
    if (heaviest === 0) yield ['throttle', 'this counts no message; write applies, or a weight above 0'];
    const covered = throttle.applies ?? CLASS_NAMES;
    for (const name of Object.keys(throttle.weights ?? {})) {
      const isCovered = covered.some((other) => other.startsWith(name) || name.startsWith(other));
      if (!isCovered) yield ['throttle', `"${name}" has a weight and is not counted; add it to applies`];
    }
    if (throttle.burst !== undefined && throttle.window !== 'bucket') yield ['throttle', 'burst needs window: bucket'];
    if (throttle.ban !== undefined && throttle.action !== 'retryAfter')
      yield ['throttle', 'ban needs action: retryAfter'];
    if ((throttle.terminateAbove ?? capacity) < capacity)
      yield ['throttle', 'write a terminateAbove of at least the limit'];
  }
}

function* strategyProblems({ strategy, market, duration }: Scenario): Generator<Problem> {
  if (duration !== undefined) return;
  for (const [index, spec] of listOf(strategy).entries()) {
    const path = Array.isArray(strategy) ? ['strategy', index] : ['strategy'];
    if (spec.orders === undefined) yield { path, message: 'this would never end; write orders, or a duration' };
    if (spec.kind !== 'quoter' || spec.then !== 'replace') continue;
    const isHit = (side: string): boolean =>
      listOf(market).some(
        (flow) =>
          (flow.side ?? 'sell') !== side &&
          (flow.symbol ?? spec.symbol) === (spec.symbol ?? flow.symbol) &&
          (flow.rate ?? 0) > 0,
      );
    if (spec.side === 'both' ? !isHit('buy') && !isHit('sell') : !isHit(spec.side ?? 'buy')) {
      yield {
        path,
        message: 'a quote that is replaced ends only by filling; write a market against it, or a duration',
      };
    }
  }
}

function* marketProblems({ market }: Scenario): Generator<Problem> {
  for (const [index, spec] of listOf(market).entries()) {
    const path = Array.isArray(market) ? ['market', index] : ['market'];
    const problem = (key: string, message: string): Problem => ({ path: [...path, key], message });
    if (spec.qtyScale !== undefined) yield problem('qtyScale', 'this scales a tape as its file is read; leave it out');
    for (const key of ['rate', 'qty', 'burst'] as const) {
      if (spec.tape !== undefined && spec[key] !== undefined) yield problem(key, 'a tape has its own; leave it out');
      if ((spec.tape ?? spec[key]) === undefined && key !== 'burst')
        yield problem(key, 'missing; write a number, or a tape');
    }
    const late = spec.tape?.findIndex(({ at }, place) => at < (spec.tape?.[place - 1]?.at ?? 0)) ?? -1;
    if (late >= 0) yield { path: [...path, 'tape', late], message: 'write the trades in order of time' };
  }
}

function* sizeProblems(scenario: Scenario): Generator<Problem> {
  const { strategy, market, steps = [], duration } = scenario;
  const strategyNs = listOf(strategy).map(
    (spec) => (spec.orders ?? 0) * (spec.kind === 'flood' ? SECOND_NS / spec.rate : usualMaxNs(spec.hold) / 3),
  );
  const stepsNs = steps.reduce(
    (latest, step) =>
      Math.max(
        latest,
        (step.at ?? 0) + (step.times ?? 0) * (step.every ?? 0) + (step.on?.after ?? 0) + faultLengthNs(step),
      ),
    0,
  );
  const lengthNs = Math.max(stepsNs, ...(duration === undefined ? strategyNs : [duration]));
  const endless = listOf(strategy)
    .filter(({ orders }) => orders === undefined)
    .map((spec) => ({ rate: rateOf(spec, scenario) }));
  const perSecond = [...endless, ...listOf(market), ...steps].reduce(
    (sum, { rate }) => sum + (rate ?? 0),
    SECOND_NS / usableProfileOf(scenario).heartbeat,
  );
  const count = (perSecond * lengthNs) / SECOND_NS + steps.reduce((sum, step) => sum + (step.times ?? 1), 0);
  if (lengthNs > DURATION_MAX_NS)
    yield { path: [], message: `this would run past ${formatDuration(DURATION_MAX_NS)}; shorten it` };
  else if (count > 10 * ORDERS_MAX) {
    const message = `this makes ${count.toPrecision(2)} orders, trades and heartbeats, over the limit of ${10 * ORDERS_MAX}; lower a rate, or shorten it`;
    yield { path: [], message };
  }
}

/** Orders a second. A quoter waits out its hold and a round trip, and for the gateway's bucket. */
function rateOf(spec: StrategySpec, scenario: Scenario): number {
  if (spec.kind === 'flood') return spec.rate;
  const { toVenue, fromVenue } = latenciesOf(scenario);
  const cycleNs = usualMaxNs(spec.hold) + usualMaxNs(toVenue) + usualMaxNs(fromVenue);
  return Math.min(SECOND_NS / cycleNs, settingsOf(scenario).rate);
}

/** A misspelt symbol would trade with nothing, and pass. */
function* symbolProblems(scenario: Scenario): Generator<Problem> {
  const steps = scenario.steps ?? [];
  const traded = tradedSymbols(scenario);
  const problem = (symbol: string | undefined, path: PropertyKey[]): Problem[] => {
    if (traded.size === 0 || traded.has(symbol ?? impliedSymbol(traded))) return [];
    const known = [...traded].slice(0, 10).join(', ');
    return [
      {
        path,
        message: `${symbol === undefined ? 'which symbol?' : `no order is for "${symbol}";`} write symbol: one of ${known}`,
      },
    ];
  };
  for (const [index, step] of steps.entries()) {
    for (const verb of ['trade', 'quote', 'halt', 'cancelAll', 'expect'] as const) {
      const body = step[verb];
      const isNeeded = verb === 'trade' || verb === 'quote';
      if (typeof body === 'object' && (isNeeded || body.symbol !== undefined))
        yield* problem(body.symbol, ['steps', index, verb]);
    }
  }
  for (const { symbol, tape = [] } of listOf(scenario.market)) {
    // A tape may hold other symbols too.
    if (symbol !== undefined || !tape.some((trade) => traded.has(trade.symbol ?? '')))
      yield* problem(symbol ?? tape[0]?.symbol, ['market']);
  }
  if (scenario.expect?.symbol !== undefined) yield* problem(scenario.expect.symbol, ['expect', 'symbol']);
}
