import { SECOND_NS } from '../../src/protocol/basics.js';
import type { AlertCause } from '../../src/protocol/port.js';
import { type ExecutionReport, isOverRate } from '../../src/protocol/reports.js';
import type { Warning } from '../record/observer.js';
import type { Placement } from '../record/placement.js';
import type { Invariant } from './invariant.js';

const DEADLINE_NS = 5 * SECOND_NS;

/** An alert comes within 5 s of the message or time-out that reveals its cause. One alert covers the next 5 s too. */
export const lateAlert: Invariant = {
  name: 'late-alert',
  watch(run, fail, { declares }) {
    const { clock, rules } = run;
    const promised = declares.alerts ?? [];
    if (promised.length === 0) return 'the gateway declares no alerts';
    const alertedAtNs = new Map<AlertCause, number>();
    const owed = new Map<AlertCause, number>();
    // A second copy of a fill reveals nothing new.
    const judgedFills = new WeakSet<ExecutionReport>();
    let aliveSinceNs = 0;
    const expire = (cause: AlertCause): void => {
      if (clock.nowNs <= (owed.get(cause) ?? Number.POSITIVE_INFINITY)) return;
      owed.delete(cause);
      fail(`no "${cause}" alert within 5 s of its cause`);
    };
    const owe = (cause: AlertCause): void => {
      const isCovered = clock.nowNs - (alertedAtNs.get(cause) ?? Number.NEGATIVE_INFINITY) <= DEADLINE_NS;
      if (!promised.includes(cause) || owed.has(cause) || isCovered) return;
      owed.set(cause, clock.nowNs + DEADLINE_NS);
      clock.at(clock.nowNs + DEADLINE_NS + 1, expire, cause);
    };
    // The drop copy has shown a fill that the trading session has not, for longer than the published lag.
    const lagPassed = (fill: ExecutionReport, order: Placement): void => {
      if (judgedFills.has(fill)) return;
      judgedFills.add(fill);
      if (run.gateway === null || aliveSinceNs > clock.nowNs - (rules.dropCopyLagNs ?? 0) - 1) return;
      const isStillMissing = order.heardExecIds?.has(fill.execId) !== true && order.untold === null;
      if (isStillMissing && run.gateway.position(fill.symbol) !== order.account.position) owe('break');
    };
    return {
      warned: (message) => {
        const cause = causeIn(message);
        if (cause !== undefined) owe(cause);
      },
      delivered: (message, order) => {
        if (message.kind !== 'copy' || message.report.kind !== 'fill' || order === undefined) return;
        if (!order.heardExecIds?.has(message.report.execId))
          clock.at(clock.nowNs + (rules.dropCopyLagNs ?? 0) + 1, lagPassed, message.report, order);
      },
      alerted: ({ cause }) => {
        alertedAtNs.set(cause, clock.nowNs);
        owed.delete(cause);
      },
      crashed: () => owed.clear(),
      restarted: () => {
        aliveSinceNs = clock.nowNs;
      },
      unsettled: () => (owed.size === 0 ? undefined : { message: `no "${[...owed.keys()][0]}" alert` }),
    };
  },
};

function causeIn(message: Warning): AlertCause | undefined {
  if (message.kind === 'linkDown') return message.reason === 'restart' ? undefined : 'link';
  if (message.kind === 'reject') return isOverRate(message) ? 'throttle' : undefined;
  if (message.kind === 'bust' || message.kind === 'correct') return 'bust';
  return message.kind === 'gap' ? 'gap' : undefined;
}
