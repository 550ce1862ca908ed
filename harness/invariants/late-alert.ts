import { SECOND_NS } from '../../src/protocol/basics.js';
import { ALERT_CAUSES, type AlertCause } from '../../src/protocol/port.js';
import { type ExecutionReport, isOverRate } from '../../src/protocol/reports.js';
import type { Warning } from '../facts/events.js';
import type { OrderRecord } from '../facts/order-record.js';
import { roughDuration } from '../formats/duration.js';
import { orderName } from '../trace/trace.js';
import type { Invariant } from './invariant.js';

const DEADLINE_NS = 5 * SECOND_NS;
/** A cancel that the venue has refused this many times needs an `overdue` alert. */
const REFUSALS_TO_ALERT = 5;

/**
 * An alert comes within 5 s of the message or time-out that reveals its cause. Further causes of the same kind within
 * 5 s of an alert need no alert of their own.
 */
export const lateAlert: Invariant = {
  name: 'late-alert',
  watch(run, fail, { declares }, { grounds, skip }) {
    const { clock, rules } = run;
    const promised = declares.alerts ?? [];
    if (promised.length === 0) return 'the gateway declares no alerts';
    // Nothing here can say when a latency alert is due; the detector's score measures that.
    const unpromised = ALERT_CAUSES.filter((cause) => cause !== 'latency' && !promised.includes(cause));
    if (unpromised.length > 0) skip(unpromised.join(', '), 'the gateway does not list it under declares.alerts');
    const alertedAtNs = new Map<AlertCause, number>();
    const owed = new Map<
      AlertCause,
      { readonly dueAtNs: number; readonly event: string; readonly order?: OrderRecord | undefined }
    >();
    /** How often each order's cancel has been refused, and when first. */
    const refusals = new Map<OrderRecord, { count: number; readonly sinceNs: number }>();
    // A second copy of a fill reveals nothing new.
    const judgedFills = new WeakSet<ExecutionReport>();
    /** The copy in hand, and the gateway's position before it. If that moves, the gateway has booked the fill. */
    let copied: { readonly fill: ExecutionReport; readonly position: number | undefined } | undefined;
    let aliveSinceNs = 0;
    const expire = (cause: AlertCause): void => {
      const due = owed.get(cause);
      if (due === undefined || clock.nowNs <= due.dueAtNs) return;
      owed.delete(cause);
      fail(`${due.event}, and the gateway raised no "${cause}" alert in the 5s that followed`, due.order);
    };
    const owe = (cause: AlertCause, event: string, order?: OrderRecord): void => {
      const isCovered = clock.nowNs - (alertedAtNs.get(cause) ?? Number.NEGATIVE_INFINITY) <= DEADLINE_NS;
      if (!promised.includes(cause) || owed.has(cause) || isCovered) return;
      owed.set(cause, { dueAtNs: clock.nowNs + DEADLINE_NS, event, order });
      clock.at(clock.nowNs + DEADLINE_NS + 1, expire, cause);
    };
    // The drop copy has shown a fill that the trading session has not, for longer than the published lag.
    const lagPassed = (fill: ExecutionReport, order: OrderRecord): void => {
      if (judgedFills.has(fill)) return;
      judgedFills.add(fill);
      if (run.gateway === null || aliveSinceNs > clock.nowNs - (rules.dropCopyLagNs ?? 0) - 1) return;
      if (order.heardExecutions?.has(fill.execId) || order.untold !== null) return;
      // A gateway that books from the drop copy has a position that the session's reports do not add up to.
      const { buy, sell, position } = order.account;
      const shown = run.gateway.position(fill.symbol);
      if (shown === position || shown !== buy.heardQty - sell.heardQty) return;
      const lag = roughDuration(rules.dropCopyLagNs ?? 0);
      owe(
        'break',
        `${lag} after the drop copy showed a fill of ${orderName(order.key)}, it was still not booked`,
        order,
      );
    };
    grounds.cancels.onRefused((order) => {
      const streak = refusals.get(order) ?? { count: 0, sinceNs: clock.nowNs };
      refusals.set(order, streak);
      // An order that has yet to reach the venue cannot be cancelled, which is no cause for alarm.
      if (order.openQty === 0) return;
      if (++streak.count === REFUSALS_TO_ALERT && (alertedAtNs.get('overdue') ?? -1) < streak.sinceNs)
        owe('overdue', `the venue refused to cancel ${orderName(order.key)} ${REFUSALS_TO_ALERT} times`, order);
    });
    return {
      warned: (message) => {
        const cause = causeIn(message);
        if (cause !== undefined) owe(cause, EVENTS[cause]);
      },
      delivered: (message, order) => {
        if (message.kind !== 'copy' || message.report.kind !== 'fill' || order === undefined) return;
        if (order.heardExecutions?.has(message.report.execId)) return;
        copied = { fill: message.report, position: run.gateway?.position(message.report.symbol) };
        clock.at(clock.nowNs + (rules.dropCopyLagNs ?? 0) + 1, lagPassed, message.report, order);
      },
      reacted: () => {
        if (copied !== undefined && run.gateway?.position(copied.fill.symbol) !== copied.position)
          judgedFills.add(copied.fill);
        copied = undefined;
      },
      alerted: (alert) => {
        alertedAtNs.set(alert.cause, clock.nowNs);
        owed.delete(alert.cause);
      },
      changed: (order) => {
        if (refusals.size === 0 || order.openQty > 0) return;
        refusals.delete(order);
        // A cancel that has worked in the end needs no alert.
        if (owed.get('overdue')?.order === order) owed.delete('overdue');
      },
      crashed: () => {
        owed.clear();
        refusals.clear();
      },
      restarted: () => {
        aliveSinceNs = clock.nowNs;
      },
      unsettled: () => (owed.size === 0 ? undefined : { message: `no "${[...owed.keys()][0]}" alert` }),
    };
  },
};

const EVENTS = {
  link: 'the link went down',
  gap: 'reports went missing',
  throttle: 'the venue refused a request for its rate',
  bust: 'a fill was busted or corrected',
} as const;

function causeIn(message: Warning): keyof typeof EVENTS | undefined {
  if (message.kind === 'linkDown') return message.reason === 'restart' ? undefined : 'link';
  if (message.kind === 'reject') return isOverRate(message) ? 'throttle' : undefined;
  if (message.kind === 'bust' || message.kind === 'correct') return 'bust';
  return message.kind === 'gap' ? 'gap' : undefined;
}
