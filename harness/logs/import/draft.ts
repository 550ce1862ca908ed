import { MICROSECOND_NS, MILLISECOND_NS, type OrderState, SECOND_NS } from '../../../src/protocol/basics.js';
import { formatDuration, formatPrice } from '../../formats/duration.js';
import { orderId } from '../../fuzz/generate/values.js';
import { DEFAULT_PRICE, DEFAULT_SYMBOL, type Scenario, type Step } from '../../scenario/scenario.js';
import type { LogLedger } from '../audit/ledger.js';
import type { LoggedOrder } from '../audit/logged-order.js';
import { quantile } from '../audit/timing.js';
import { OrderSteps, type Plan, type Sourced, type Terms } from './order-steps.js';
import { Story } from './story.js';
import { Units } from './units.js';

export interface Draft {
  readonly setup: Scenario;
  readonly steps: readonly Sourced[];
  /** Each symbol's position, where there are several. */
  readonly checks: readonly Step[];
  readonly notes: readonly string[];
  /** The scenario's name for each order. */
  readonly names: ReadonlyMap<LoggedOrder, string>;
}

const PAUSE_MAX_NS = 10 * SECOND_NS;
const LATENCY_MAX_NS = 400 * MILLISECOND_NS;
const UNMEASURED_LATENCY_NS = 100 * MICROSECOND_NS;
/** Long enough to recover from the last fault. */
const CHECK_AFTER_NS = 60 * SECOND_NS;
const CENT = 100;

/** The steps that tell the orders whose history the ledger has kept. */
export function draftOf(ledger: LogLedger): Draft {
  const notes = new Set<string>();
  const stories = storiesOf(ledger, notes);
  const plan = planOf(ledger, stories, notes);
  const states: Record<string, OrderState> = {};
  const positions = new Map<string, number>();
  const names = new Map<LoggedOrder, string>();
  const steps = termsOf(stories, notes).flatMap((terms, index) => {
    const story = stories[index] as Story;
    const { steps: own, endsOtherwise } = new OrderSteps(story, terms, plan);
    const { status, cumQty, side, order } = story;
    const symbol = order.symbol || DEFAULT_SYMBOL;
    names.set(order, terms.id);
    positions.set(symbol, (positions.get(symbol) ?? 0) + (side === 'buy' ? cumQty : -cumQty));
    if (story.wasEnlarged)
      notes.add('An order that filled beyond its size, or has none in the log, is made large enough.');
    if (status === undefined) notes.add('An order that the venue never answered has no expected state.');
    else if (endsOtherwise) notes.add('An order whose cancel was refused or never answered has no expected state.');
    else states[terms.id] = status === 'open' ? (cumQty > 0 ? 'partial' : 'live') : status;
    return own;
  });
  const startNs = steps.reduce((first, { step }) => Math.min(first, step.at), Number.POSITIVE_INFINITY);
  const endNs = steps.reduce((last, { step }) => Math.max(last, step.at), 0);
  const outages = outagesOf(ledger, plan).filter(({ step }) => step.at > startNs && step.at < endNs);
  const shift = <Timed extends Step>(step: Timed): Timed & { at: number } => ({
    ...step,
    at: (step.at ?? 0) - startNs,
  });
  const sorted = [...steps, ...outages]
    .map(({ step, fault, ...rest }) => ({
      ...rest,
      step: shift(step),
      ...(fault && { fault: { ...fault, ...(fault.fallback && { fallback: shift(fault.fallback) }) } }),
    }))
    .sort((a, b) => a.step.at - b.step.at);
  const position = [...positions.values()].reduce((sum, each) => sum + each, 0);
  const reopens = stories.map(({ bustReopens }) => bustReopens).filter((each) => each !== undefined);
  const hasBusts = steps.some(({ step }) => (step.bust ?? step.correct) !== undefined);
  return {
    setup: {
      network: { toVenue: plan.latencyNs, fromVenue: plan.latencyNs },
      venue: { profile: 'fix', cancelOnDisconnect: false, ...(hasBusts && { bustReopens: reopens.includes(true) }) },
      gateway: { rate: 1_000_000, burst: 1000 },
      expect: { states, position, venuePosition: position },
    },
    steps: sorted,
    checks: [...(positions.size > 1 ? positions : [])].map(([symbol, qty]) =>
      shift({ at: endNs + CHECK_AFTER_NS, expect: { symbol, position: qty } }),
    ),
    notes: [...notes],
    names,
  };
}

function storiesOf({ sessions }: LogLedger, notes: Set<string>): Story[] {
  const chosen = sessions.flatMap(({ book }) =>
    book.orders.filter(({ history }) => history?.length).map((order) => ({ order, book })),
  );
  const bySymbol = new Map<string, LoggedOrder[]>();
  for (const { order } of chosen)
    if (bySymbol.get(order.symbol)?.push(order) === undefined) bySymbol.set(order.symbol, [order]);
  const units = new Map([...bySymbol].map(([symbol, orders]) => [symbol, new Units(symbol || DEFAULT_SYMBOL, orders)]));
  for (const each of units.values()) for (const note of each.notes) notes.add(note);
  if (new Set(chosen.map(({ book }) => book)).size > 1) notes.add('The orders of several sessions go through one.');
  return chosen
    .map(({ order, book }) => new Story(order, units.get(order.symbol) as Units, book.massCancels))
    .sort((a, b) => a.first.atNs - b.first.atNs);
}

function planOf({ sessions }: LogLedger, stories: readonly Story[], notes: Set<string>): Plan {
  const involved = sessions.filter(({ book }) => book.orders.some(({ history }) => history !== undefined));
  const roundTripNs = quantile(
    involved.flatMap(({ timing }) => timing.roundTripsNs),
    0.5,
  );
  const latencyNs = roundTripNs
    ? Math.min(LATENCY_MAX_NS, Math.max(5, Math.round(roundTripNs / 2000)) * 1000)
    : UNMEASURED_LATENCY_NS;
  notes.add(
    roundTripNs
      ? `Each way takes half of the log's median round trip, from 5us to ${formatDuration(LATENCY_MAX_NS)}.`
      : "The log's times are too coarse to measure a latency, so this one is a guess.",
  );
  const messages = stories.flatMap(({ order }) => order.history ?? []).map(({ message }) => message);
  const timesNs = [...new Set(messages.flatMap(({ atNs, ageNs }) => [atNs, atNs - ageNs]))].sort((a, b) => a - b);
  let elapsedNs = PAUSE_MAX_NS;
  const mappedNs = timesNs.map((atNs, index) => {
    const pauseNs = atNs - (timesNs[index - 1] ?? atNs);
    if (pauseNs > PAUSE_MAX_NS) notes.add(`Pauses are cut to ${formatDuration(PAUSE_MAX_NS)}.`);
    elapsedNs += Math.min(pauseNs, PAUSE_MAX_NS);
    return elapsedNs;
  });
  const taken = new Map<number, number>();
  return {
    latencyNs,
    note: (text) => notes.add(text),
    timeOf: (atNs) => {
      let [low, high] = [0, timesNs.length - 1];
      while (low < high) {
        const middle = (low + high + 1) >> 1;
        if ((timesNs[middle] as number) <= atNs) low = middle;
        else high = middle - 1;
      }
      const exactNs = (mappedNs[low] ?? 0) + Math.min(atNs - (timesNs[low] ?? 0), PAUSE_MAX_NS);
      return Math.round(exactNs / MICROSECOND_NS) * MICROSECOND_NS;
    },
    reserve: (wantedNs) => {
      let atNs = wantedNs;
      while (taken.has(atNs)) atNs = taken.get(atNs) as number;
      taken.set(wantedNs, atNs + MICROSECOND_NS).set(atNs, atNs + MICROSECOND_NS);
      return atNs;
    },
  };
}

/** Only the log's fills may happen, so the orders must not trade with each other on the simulated book. */
function termsOf(stories: readonly Story[], notes: Set<string>): Terms[] {
  const spans = stories.map((story) => {
    const fillPrice = story.acts.find((act) => act.kind === 'fill')?.price;
    const price = story.price ?? fillPrice ?? DEFAULT_PRICE;
    const prices = [price, ...story.acts.flatMap((act) => (act.kind === 'replace' ? (act.price ?? []) : []))];
    const untilNs = story.order.isClosed ? story.order.lastAtNs + SECOND_NS : Number.POSITIVE_INFINITY;
    const sign = story.side === 'buy' ? 1 : -1;
    return {
      story,
      price,
      untilNs,
      reach: prices.reduce((most, each) => Math.max(most, sign * each), -Infinity),
      meets: false,
    };
  });
  const shifts = new Map<string, number>();
  let working: typeof spans = [];
  for (const span of spans) {
    const { order, side, first, rejection } = span.story;
    if (rejection !== undefined) continue;
    working = working.filter(({ untilNs }) => untilNs >= first.atNs);
    for (const other of working) {
      if (other.story.side === side || other.story.order.symbol !== order.symbol) continue;
      other.meets = span.meets = true;
      const overlap = span.reach + other.reach;
      if (overlap >= 0) shifts.set(order.symbol, Math.max(shifts.get(order.symbol) ?? 0, overlap + CENT));
    }
    working.push(span);
  }
  for (const [symbol, shift] of shifts)
    notes.add(
      `Sell limits in ${symbol || DEFAULT_SYMBOL} are raised by ${formatPrice(shift)}, so that the orders do not trade with each other.`,
    );
  return spans.map(({ story, price, meets }, index) => {
    const { order, first, acts, side } = story;
    const wasChanged = acts.some((act) => (act.kind === 'cancel' || act.kind === 'replace') && !act.isMoot);
    const isImmediate = order.isImmediate && order.isClosed && !(wasChanged && story.tif !== 'ioc');
    const isMarket = isImmediate && first.isMarket && (!meets || story.status !== 'cancelled');
    if (!isMarket && (story.price === undefined || (order.isImmediate && !isImmediate)))
      notes.add('An order with no price, or an IOC order with no end in the log, may be written as a limit order.');
    const priceShift = side === 'sell' ? (shifts.get(order.symbol) ?? 0) : 0;
    return { id: orderId(index), price: isMarket ? null : price, priceShift, isImmediate };
  });
}

/** The link went down at some time after the last message. It is kept down for half of the silence. */
function outagesOf({ sessions }: LogLedger, plan: Plan): Sourced[] {
  return sessions
    .filter(({ book }) => book.orders.some(({ history }) => history !== undefined))
    .flatMap(({ outages }) => outages.items)
    .map((source) => {
      const at = plan.timeOf(source.fromNs) + MICROSECOND_NS;
      const forNs = Math.max(0, Math.floor((plan.timeOf(source.toNs) - at) / 2000) * 1000);
      return { step: { at, disconnect: { for: forNs } }, source, fault: { name: 'disconnect' } };
    });
}
