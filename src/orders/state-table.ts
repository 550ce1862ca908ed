import type { OrderState } from '../protocol/basics.js';

export const ORDER_EVENTS = [
  'ack',
  'reject',
  'fill',
  'fillAll',
  'cancelRequest',
  'cancelled',
  'partialCancel',
  'cancelRefused',
  'tooLate',
  'replaceRequest',
  'replaced',
  'replaceRefused',
  'restate',
  'reopen',
] as const;

/**
 * `restate` is a bust, a correction or a query's answer that leaves the order open, or closed, as it was.
 * `reopen` is a bust that puts a filled order back to work.
 */
export type OrderEvent = (typeof ORDER_EVENTS)[number];

/** `resume` is the state that the order's facts give: pending if a request is still unanswered, else live or partial. */
export type NextState = OrderState | 'resume';

/** Cannot happen. As a report it is a break; as a request it is refused. */
const X = null;

// biome-ignore format: one row a state
export const STATE_TABLE: Readonly<Record<OrderState, Readonly<Record<OrderEvent, NextState | null>>>> = {
  pendingNew: {
    ack: 'resume', reject: 'rejected', fill: 'partial', fillAll: 'filled', restate: 'resume', reopen: X,
    cancelRequest: 'pendingCancel', cancelled: 'cancelled', partialCancel: 'resume',
    cancelRefused: 'pendingNew', tooLate: 'pendingNew',
    replaceRequest: X, replaced: X, replaceRefused: X,
  },
  live: {
    ack: X, reject: 'rejected', fill: 'partial', fillAll: 'filled', restate: 'resume', reopen: X,
    cancelRequest: 'pendingCancel', cancelled: 'cancelled', partialCancel: 'resume',
    cancelRefused: 'live', tooLate: 'live',
    replaceRequest: 'pendingReplace', replaced: X, replaceRefused: X,
  },
  partial: {
    ack: X, reject: X, fill: 'partial', fillAll: 'filled', restate: 'resume', reopen: X,
    cancelRequest: 'pendingCancel', cancelled: 'cancelled', partialCancel: 'partial',
    cancelRefused: 'partial', tooLate: 'partial',
    replaceRequest: 'pendingReplace', replaced: X, replaceRefused: X,
  },
  pendingCancel: {
    ack: 'pendingCancel', reject: 'rejected', fill: 'pendingCancel', fillAll: 'filled', restate: 'pendingCancel', reopen: X,
    cancelRequest: X, cancelled: 'cancelled', partialCancel: 'pendingCancel',
    cancelRefused: 'resume', tooLate: 'pendingCancel',
    replaceRequest: X, replaced: 'pendingCancel', replaceRefused: 'pendingCancel',
  },
  pendingReplace: {
    ack: X, reject: 'rejected', fill: 'pendingReplace', fillAll: 'filled', restate: 'pendingReplace', reopen: X,
    cancelRequest: 'pendingCancel', cancelled: 'cancelled', partialCancel: 'pendingReplace',
    cancelRefused: 'pendingReplace', tooLate: 'pendingReplace',
    replaceRequest: X, replaced: 'resume', replaceRefused: 'resume',
  },
  filled: {
    ack: X, reject: X, fill: X, fillAll: X, restate: 'filled', reopen: 'resume',
    cancelRequest: X, cancelled: X, partialCancel: X,
    cancelRefused: 'filled', tooLate: 'filled',
    replaceRequest: X, replaced: X, replaceRefused: X,
  },
  cancelled: {
    ack: X, reject: X, fill: X, fillAll: X, restate: 'cancelled', reopen: X,
    cancelRequest: X, cancelled: X, partialCancel: X,
    cancelRefused: 'cancelled', tooLate: 'cancelled',
    replaceRequest: X, replaced: X, replaceRefused: X,
  },
  rejected: {
    ack: X, reject: 'rejected', fill: X, fillAll: X, restate: 'rejected', reopen: X,
    cancelRequest: X, cancelled: X, partialCancel: X,
    cancelRefused: 'rejected', tooLate: 'rejected',
    replaceRequest: X, replaced: X, replaceRefused: X,
  },
};

const ROWS = new Map(Object.entries(STATE_TABLE).map(([state, row]) => [state, new Map(Object.entries(row))]));

/** Reads the table. It goes through maps, which are quicker than properties looked up by a name that varies. */
export function nextState(state: OrderState, event: OrderEvent): NextState | null {
  return ROWS.get(state)?.get(event) ?? null;
}
