import { SECOND_NS, type Side } from '../../src/protocol/basics.js';
import { limitQty } from '../../src/protocol/instruments.js';
import type { Intent, NewIntent, Refusal, ReplaceIntent } from '../../src/protocol/intents.js';
import type { Policies } from '../../src/protocol/port.js';
import { BelievedExposure } from './believed-exposure.js';
import type { Conditions } from './conditions.js';
import type { Observer } from './events.js';
import type { Facts } from './facts.js';
import type { OrderRecord } from './order-record.js';
import { isOffLotOrTick, policyAgainst } from './policies.js';

export type OrderIntent = NewIntent | ReplaceIntent;

/**
 * Why an order or a replace may be refused.
 * - `expected`: the scenario says that it is to be refused.
 * - `required`: it would break an invariant, as far as the gateway can know.
 * - `allowed`: it could be sent, but caution or a declared policy explains the refusal.
 */
export type Ground = 'expected' | 'required' | 'allowed';

/** A latency backoff may keep orders this far apart, unless the scenario sets a longer `maxBackoff`. */
const BACKOFF_SPACING_NS = 5 * SECOND_NS;

/** Finds the ground, if there is one, on which a gateway may decline an order or a replace at this moment. */
export class RefusalGrounds {
  readonly believed: BelievedExposure;
  private readonly expected = new WeakSet<Intent>();
  private lastOrderAtNs = Number.NEGATIVE_INFINITY;
  /** The order of the latest intent had an earlier replace that had not gone out. */
  private hasReplaceQueued = false;

  constructor(
    private readonly run: Facts,
    private readonly conditions: Conditions,
    private readonly limits: Readonly<Record<Side, number>>,
    private readonly policies: Policies,
  ) {
    this.believed = new BelievedExposure(run.clock, conditions.afterFault);
  }

  observer(): Observer {
    return {
      expectsRefusal: (intent) => void this.expected.add(intent),
      intended: (_intent, order) => {
        this.hasReplaceQueued = (order?.asks?.length ?? 0) > 0;
      },
      sent: ({ kind }) => {
        if (kind === 'new') this.lastOrderAtNs = this.run.clock.nowNs;
      },
    };
  }

  isExpected(intent: Intent): boolean {
    return this.expected.has(intent);
  }

  /** `order` is the one that the intent names, which for a new order may be an earlier one of the same name. */
  of(intent: OrderIntent, refusal: Refusal, order: OrderRecord | undefined): Ground | undefined {
    if (this.expected.has(intent)) return 'expected';
    if (order === undefined || this.isRequired(intent, order)) return 'required';
    if (refusal === 'invalid' && isOffLotOrTick(intent, order.account.instrument)) return 'required';
    return this.isAllowed(intent, refusal, order) ? 'allowed' : undefined;
  }

  /** Whether it has a ground for a refusal of any kind. */
  mayDecline(intent: OrderIntent, order: OrderRecord): boolean {
    const refusals = ['throttle', 'offline', 'backoff', 'exposure', 'invalid'] as const;
    return this.isRequired(intent, order) || refusals.some((refusal) => this.isAllowed(intent, refusal, order));
  }

  private isRequired(intent: OrderIntent, order: OrderRecord): boolean {
    const { clock, delivered, ledger } = this.run;
    const { budget, retryAfterUntilNs } = this.conditions;
    if (ledger.wasKilled || delivered.blindness !== null || !Number.isSafeInteger(intent.qty) || intent.qty < 1)
      return true;
    if (clock.nowNs < retryAfterUntilNs || budget.isLow(clock.nowNs)) return true;
    if (intent.kind === 'new' ? order.intent !== intent : this.hasReplaceQueued || !isReplaceable(order)) return true;
    const { maxLong, maxShort } = this.run.settings;
    return this.passes(order.side === 'buy' ? maxLong : maxShort, intent, order);
  }

  private passes(limit: number, { qty }: OrderIntent, { account, side }: OrderRecord): boolean {
    return this.believed.worstQty(account, side) + qty > limitQty(limit, account.instrument);
  }

  /** Whether a latency backoff can be holding new orders back. */
  private get isBackingOff(): boolean {
    const { clock, settings } = this.run;
    const setNs = typeof settings.detector === 'object' ? settings.detector.maxBackoffNs : undefined;
    const spacingNs = Math.max(BACKOFF_SPACING_NS, setNs ?? 0);
    return this.conditions.hasBeenSlow && clock.nowNs <= this.lastOrderAtNs + spacingNs;
  }

  private isAllowed(intent: OrderIntent, refusal: Refusal, order: OrderRecord): boolean {
    const { clock, venue } = this.run;
    const { policies, conditions } = this;
    if (policies.otherRefusals?.[refusal] !== undefined) return true;
    // A limit of its own that is tighter than the scenario's is one more policy.
    if (this.passes(this.limits[order.side], intent, order)) return true;
    if (refusal === 'killed') return false;
    if (refusal === 'invalid' || refusal === 'exposure') {
      const isCrowded = intent.kind === 'new' && this.believed.orderCount() >= (policies.maxOpenOrders ?? Number.NaN);
      // A replace may be held to the size limit by its total, fills included.
      const isTooLarge =
        policyAgainst(policies, { qty: intent.qty + order.filledQty, price: null }, order.account.instrument) ===
        'maxOrderQty';
      return isCrowded || isTooLarge || policyAgainst(policies, intent, order.account.instrument) !== undefined;
    }
    const { afterFault, recovery, budget } = conditions;
    if (afterFault.includes(clock.nowNs) || recovery.includes(clock.nowNs) || venue.queueLength > 0) return true;
    if (refusal === 'throttle' && clock.nowNs < budget.freeAtNs) return true;
    return (refusal === 'throttle' || refusal === 'backoff') && this.isBackingOff;
  }
}

/** Whether the order is plainly working, with nothing about it pending or still to be reported. */
function isReplaceable(order: OrderRecord): boolean {
  if (!order.isConfirmedOpen || order.isCancelAsked || order.mustClose || order.isCancelOnWire) return false;
  return order.heardQty === order.filledQty && !order.venueOrder?.wasReopened;
}
