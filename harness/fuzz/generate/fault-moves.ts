import { MICROSECOND_NS, MILLISECOND_NS, SECOND_NS } from '../../../src/protocol/basics.js';
import type { Step } from '../../scenario/scenario.js';
import type { FaultKind } from '../../venue/profiles/profile.js';
import { RESET_KINDS } from '../../venue/sessions/fix-acceptor.js';
import type { Draft } from './draft.js';
import { type Draw, pick } from './draw.js';
import { cancel, fill, type Move, place, replace } from './trading-moves.js';

type Pattern = Pick<NonNullable<Step['drop']>, 'report' | 'request' | 'copy'>;

function placeAndCancel(draft: Draft, draw: Draw): void {
  const order = place(draft, draw);
  draft.wait(draw.within * draft.roundTripNs);
  cancel(draft, draw, order);
}

function placeAndFill(draft: Draft, draw: Draw): void {
  fill(draft, draw, place(draft, draw), draft.toVenueNs + MICROSECOND_NS);
}

/** The cancel's answer may overtake the fill that made it too late. */
function fillAndChange(draft: Draft, draw: Draw): void {
  const order = draft.working(draw);
  fill(draft, draw, order);
  pick(draw.subVariant, [cancel, cancel, replace])(draft, draw, order);
}

function fillOften(draft: Draft, draw: Draw): void {
  const order = draft.working(draw);
  draft.add({ times: 6, fill: { id: order.id, qty: 1 } });
  draft.filled(order, Math.min(6, order.qty));
}

function amend(draft: Draft, draw: Draw, verb: 'bust' | 'correct'): void {
  const order = draft.working(draw);
  const qty = draft.partOf(draw, order);
  fill(draft, draw, order);
  draft.wait(pick(draw.subVariant, [MICROSECOND_NS, draft.roundTripNs, 3 * draft.roundTripNs]));
  const correctedQty = pick(draw.subVariant, [Math.ceil(qty / 2), qty + 1]);
  draft.add(verb === 'bust' ? { bust: { id: order.id } } : { correct: { id: order.id, qty: correctedQty } });
}

/** Each kind of message, with a move that makes one. */
const MESSAGES: readonly (readonly [Pattern, Move])[] = [
  [{ request: 'new' }, place],
  [{ request: 'new' }, placeAndCancel],
  [{ request: 'cancel' }, cancel],
  [{ request: 'replace' }, replace],
  [{ report: 'ack' }, placeAndFill],
  [{ report: 'ack' }, placeAndCancel],
  [{ report: 'fill' }, fill],
  [{ report: 'fill' }, fillAndChange],
  [{ report: 'fill' }, fillOften],
  [{ report: 'cancelled' }, cancel],
  [{ report: 'replaced' }, replace],
  [{ report: 'any' }, replace],
  [{ report: 'any' }, fillAndChange],
  [{ report: 'bust' }, (draft, draw) => amend(draft, draw, 'bust')],
  [{ request: 'any' }, placeAndCancel],
  [{ copy: 'any' }, fill],
  [{ request: 'query' }, () => {}],
  [{ report: 'answer' }, () => {}],
  [{ report: 'reject' }, fillAndChange],
  [{ request: 'resend' }, () => {}],
];

/** Plants a fault, and then makes the message that it waits for. */
function tamper(stepFor: (pattern: Pattern & { count?: number }, lengthNs: number) => Step): Move {
  return (draft, draw) => {
    const [pattern, cause] = pick(Math.floor(draw.variant / 7), MESSAGES);
    draft.working(draw);
    draft.add(
      stepFor(
        { ...pattern, ...pick(draw.variant, [{}, {}, {}, {}, {}, { count: 2 }, { count: 5 }]) },
        draft.lengthNs(draw),
      ),
    );
    cause(draft, draw);
  };
}

function reject(draft: Draft, draw: Draw): void {
  const causes = [
    ['new', place],
    ['new', placeAndCancel],
    ['cancel', cancel],
    ['replace', replace],
    ['any', cancel],
  ] as const;
  const [request, cause] = pick(draw.variant, causes);
  const how = pick(draw.variant, [
    { reason: 'risk' },
    { reason: 'throttle' },
    { reason: 'throttle', count: 3 },
    { retryAfter: SECOND_NS },
  ]);
  draft.working(draw);
  draft.add({ reject: { request, ...how } });
  cause(draft, draw);
}

/** A second fault, set off by the recovery from the first. */
function duringRecovery(draft: Draft, draw: Draw): void {
  const after = Math.round(draw.within * 2 * draft.roundTripNs);
  const seconds: Step[] = [
    { on: { request: 'login', after }, disconnect: { for: 10 * MILLISECOND_NS } },
    { on: { report: 'login', after }, crash: { for: 10 * MILLISECOND_NS } },
    { on: { request: 'query' }, disconnect: { for: MILLISECOND_NS, silent: true } },
    { on: { request: 'resend' }, disconnect: { for: MILLISECOND_NS } },
    { on: { request: 'login' }, stall: { for: draft.lengthNs(draw) } },
    { on: { request: 'login' }, drop: { report: 'any' } },
    {
      on: { report: 'login', after: draft.fromVenueNs + MICROSECOND_NS },
      new: { id: draft.nextId(), side: draw.side, qty: 1, price: draft.price(draw.side, 1) },
    },
    { drop: { report: 'resend' } },
    { drop: { report: 'login' } },
    { reject: { request: 'login', count: pick(draw.subVariant, [1, 7]) } },
    { reject: { request: 'query', reason: 'throttle', retryAfter: SECOND_NS } },
  ];
  draft.add(pick(Math.floor(draw.variant / 12), seconds));
}

/** Something is in flight when it starts, the venue trades meanwhile, and the strategy goes on asking. */
function outage(stepFor: (lengthNs: number, draw: Draw) => Step): Move {
  return (draft, draw) => {
    const lengthNs = draft.lengthNs(draw);
    const order = draft.working(draw);
    if (draw.subVariant % 3 === 0) duringRecovery(draft, draw);
    const step = stepFor(lengthNs, draw);
    if (step.crash?.midSend) draft.add(step);
    pick(draw.variant, [place, place, cancel, replace, fill, placeAndFill])(draft, draw);
    draft.wait(draw.within * draft.roundTripNs);
    if (!step.crash?.midSend) draft.add(step);
    if (draw.subVariant % 2 === 0) fill(draft, draw, order, (draw.within * lengthNs) / 2);
    if (draw.subVariant % 5 < 2) pick(draw.subVariant, [place, cancel])(draft, draw);
    // Most scripts go on once it is over, and some just as it ends.
    if (draw.subVariant % 7 > 0)
      draft.wait(lengthNs * (draw.subVariant % 7 > 2 ? 2 : 1) + (draw.subVariant % 7 > 2 ? SECOND_NS : 0));
  };
}

function venueCancel(draft: Draft, draw: Draw): void {
  const order = draft.working(draw);
  if (draw.variant % 3 === 0) replace(draft, draw, order);
  draft.add({ venueCancel: { id: order.id, qty: draft.partOf(draw, order) } });
}

/** Cancels with orders in every state, and then tries to trade. A run goes on for little after it. */
export function kill(draft: Draft, draw: Draw): void {
  const before: Step[] = [
    { disconnect: { for: 100 * MILLISECOND_NS } },
    { reject: { request: 'any', reason: 'throttle' } },
    { drop: { request: 'any' } },
  ];
  pick(draw.variant, [place, replace, place])(draft, draw);
  if (draw.variant % 2 === 0) draft.add(pick(draw.subVariant, before));
  if (!draft.add({ kill: true })) return;
  if (draw.subVariant % 2 === 0 && draft.add({ crash: { for: MILLISECOND_NS } }, draw.within * draft.roundTripNs))
    draft.wait(4 * SECOND_NS);
  place(draft, draw);
}

export const FAULT_MOVES: Readonly<Record<FaultKind, readonly [weight: number, move: Move]>> = {
  drop: [7, tamper((drop) => ({ drop }))],
  delay: [6, tamper((pattern, by) => ({ delay: { ...pattern, by } }))],
  duplicate: [4, tamper((pattern, after) => ({ duplicate: { ...pattern, after } }))],
  reject: [5, reject],
  disconnect: [
    5,
    outage((lengthNs, { variant }) => ({
      disconnect: { for: lengthNs, ...(variant % 5 < 2 ? { silent: true } : {}) },
    })),
  ],
  crash: [
    3,
    outage((lengthNs, { variant }) => ({ crash: { for: lengthNs, ...(variant % 5 < 2 ? { midSend: true } : {}) } })),
  ],
  stall: [2, outage((lengthNs) => ({ stall: { for: lengthNs } }))],
  resetSequence: [3, outage((_, { variant }) => ({ resetSequence: pick(Math.floor(variant / 6), RESET_KINDS) }))],
  halt: [
    1,
    outage((lengthNs, { variant }) => ({ halt: { for: lengthNs, ...(variant % 5 < 2 ? { cancels: true } : {}) } })),
  ],
  venueCancel: [2, venueCancel],
  bust: [2, (draft, draw) => amend(draft, draw, 'bust')],
  correct: [2, (draft, draw) => amend(draft, draw, 'correct')],
  expire: [1, (draft) => void (draft.add({ expire: true }) && draft.closed())],
};
