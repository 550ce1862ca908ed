import type { Policies } from '../../../src/protocol/port.js';
import type { ProfileName } from '../../profiles/built-in.js';
import { profileOf } from '../../scenario/resolve.js';
import type { Step } from '../../scenario/scenario.js';
import { QTY_MAX } from '../../scenario/values.js';
import type { Values } from './values.js';

/** What an OUCH 4.2 message can carry. */
const OUCH = { maxOrderQty: 999_999, minPrice: 1, maxPrice: 1_999_999_900, symbol: /^[!-~]{1,8}$/ };
const FIX_SYMBOL = /^[ -~]+$/;
/** The moves price orders up to this many ticks from the middle. */
const TICKS_MAX = 100;
const QTY_VERBS = ['new', 'replace', 'trade', 'quote', 'fill', 'venueCancel', 'correct'] as const;

/** Keeps a scenario's symbols, prices and quantities to what the venue can carry and the gateway says that it takes. */
export class Terms {
  readonly symbols: readonly string[];
  /** The moves count in lots. */
  readonly lotQty: number;
  readonly lotsMax: number;
  private readonly midPrice: number;
  private readonly tick: number;
  private readonly minPrice: number;
  private readonly maxPrice: number;

  constructor(
    { symbols, midPrice, tick }: Values,
    private readonly policies: Policies,
    profile: ProfileName | undefined,
  ) {
    const venue = profile === 'nasdaq-ouch' ? OUCH : undefined;
    const { priceTick = 1, lotQty = 1 } = policies;
    const alphabet = venue?.symbol ?? (profileOf({ profile }).session === 'fix' ? FIX_SYMBOL : undefined);
    const fitting = symbols.filter((symbol) => alphabet?.test(symbol) ?? true);
    const declared = policies.symbols ?? [];
    // Each scenario starts at another place in the gateway's list, so that a campaign tries all of them.
    const fromDeclared = symbols.flatMap((_, index) => declared[Math.abs(midPrice + index) % declared.length] ?? []);
    this.symbols = declared.length > 0 ? fromDeclared : fitting.length > 0 ? fitting : ['XYZ'];
    this.lotQty = lotQty;
    const qtyMax = Math.min(QTY_MAX, policies.maxOrderQty ?? QTY_MAX, venue?.maxOrderQty ?? QTY_MAX);
    this.lotsMax = Math.max(1, Math.floor(qtyMax / lotQty));
    this.tick = Math.ceil(tick / priceTick) * priceTick;
    const lowest = Math.max(policies.minPrice ?? Number.MIN_SAFE_INTEGER, venue?.minPrice ?? Number.MIN_SAFE_INTEGER);
    const highest = Math.min(policies.maxPrice ?? Number.MAX_SAFE_INTEGER, venue?.maxPrice ?? Number.MAX_SAFE_INTEGER);
    this.minPrice = Math.ceil(lowest / priceTick) * priceTick;
    this.maxPrice = Math.floor(highest / priceTick) * priceTick;
    const marginTicks = Math.min(TICKS_MAX, Math.floor((this.maxPrice - this.minPrice) / this.tick / 2));
    const inBand = Math.min(Math.max(midPrice, this.minPrice + this.tick), this.maxPrice - marginTicks * this.tick);
    this.midPrice = Math.round(inBand / priceTick) * priceTick;
  }

  /** That many ticks above the middle, or below it. */
  price(ticks: number): number {
    return Math.max(this.minPrice, Math.min(this.maxPrice, this.midPrice + ticks * this.tick));
  }

  /** The step with its lots as a quantity, and a time in force that the gateway takes. */
  fit(step: Step): Step {
    // Its quantity is meant to be nonsense.
    if (step.result !== undefined) return step;
    const verb = QTY_VERBS.find((each) => step[each]?.qty !== undefined);
    if (verb === undefined) return step;
    const lots = step[verb]?.qty ?? 1;
    const qty = Math.min(
      lots * this.lotQty,
      verb === 'new' || verb === 'replace' ? this.lotsMax * this.lotQty : QTY_MAX,
    );
    const { timesInForce } = this.policies;
    const isOtherTif = verb === 'new' && timesInForce?.includes(step.new?.tif ?? 'day') === false;
    if (qty === lots && !isOtherTif) return step;
    return { ...step, [verb]: { ...step[verb], qty, ...(isOtherTif ? { tif: timesInForce?.at(-1) } : {}) } };
  }
}
