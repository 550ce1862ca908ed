import { MICROSECOND_NS, MILLISECOND_NS, SECOND_NS } from '../../../src/protocol/basics.js';
import type { Step } from '../../scenario/scenario.js';
import type { Draft, DraftOrder } from './draft.js';
import { type Draw, pick } from './draw.js';
import { cancel, cancelAll, fill, place, replace, spendBudget } from './trading-moves.js';

/** The message that marks each phase of a recovery. A profile that lacks the message leaves that phase out. */
const GAP_PHASES: readonly NonNullable<Step['on']>[] = [{ request: 'resend' }, { report: 'resend' }];
const OUTAGE_PHASES: typeof GAP_PHASES = [
  { request: 'login' },
  { report: 'login' },
  ...GAP_PHASES,
  { request: 'query' },
  { request: 'query', nth: 2 },
  { report: 'answer' },
  { report: 'answer', nth: 2 },
];

/** A second fault, or a change to an order, in some phase of the recovery from the first fault. */
export function duringRecovery(draft: Draft, draw: Draw, order: DraftOrder, cause: 'outage' | 'gap'): void {
  const { id, side } = order;
  const phases = cause === 'gap' ? GAP_PHASES : OUTAGE_PHASES;
  const brief = { for: pick(draw.detail, [1, 10, 1500]) * MILLISECOND_NS };
  const qty = draft.partOf(draw, order);
  const events: Step[] = [
    { disconnect: brief },
    { disconnect: brief },
    { disconnect: { silent: true, ...brief } },
    { crash: brief },
    { crash: brief },
    { stall: { for: draft.lengthNs(draw) } },
    { drop: { report: 'any' } },
    { drop: { request: 'any' } },
    { delay: { report: 'any', by: draft.lengthNs(draw) } },
    { resetSequence: 'logon' },
    { fill: { id, qty } },
    { fill: { id, qty } },
    { bust: { id } },
    { venueCancel: { id } },
    { cancel: id },
    { cancelAll: true },
    { new: draft.newOrder(side, 1) },
    { replace: { id, qty, price: draft.price(side, 2) } },
  ];
  const planted: Step[] = [
    { drop: { report: 'resend' } },
    { drop: { report: 'login' } },
    { drop: { request: 'query', count: pick(draw.detail, [1, 2, 3]) } },
    { drop: { report: 'answer', count: pick(draw.detail, [1, 2, 3]) } },
    { delay: { report: 'answer', by: draft.lengthNs(draw) } },
    { reject: { request: 'login', count: pick(draw.detail, [1, 7, 7, 7]) } },
    { reject: { request: 'login', reason: 'throttle', retryAfter: 3 * SECOND_NS } },
    { reject: { request: 'query', reason: 'throttle', retryAfter: SECOND_NS } },
    { reject: { request: 'query', reason: 'other', count: pick(draw.detail, [1, 2, 3]) } },
  ];
  if (draw.subVariant % 3 === 0) {
    // The strategy goes on asking all the way through it.
    const every = Math.ceil(pick(draw.variant, [draft.roundTripNs / 2, draft.recoveryNs(0) / 4]));
    draft.add({ on: phases[0], times: 8, every, new: draft.newOrder(side, 1, { tif: 'ioc' }) });
  }
  const choice = Math.floor(draw.detail / 12);
  if (choice % 3 === 0 && draft.add(pick(Math.floor(choice / 3), planted))) return;
  // Just before the message arrives, just after, or while its answer is on the way.
  const delaysNs = [0, draft.fromVenueNs + MICROSECOND_NS, Math.round(draw.within * 2 * draft.roundTripNs)];
  const after = pick(draw.variant, delaysNs);
  const event = pick(Math.floor(choice / 3), events);
  for (let turn = 0; turn < phases.length; turn++) {
    const phase = pick(Math.floor(draw.variant / 3) + 3 * turn, phases);
    if (draft.add({ on: { after, ...phase }, ...event })) return;
  }
}

/** Something is left unfinished, and the gateway then crashes again and again: at once, in recovery, or after it. */
export function crashRepeatedly(draft: Draft, draw: Draw): void {
  const order = draft.working(draw);
  const outage = { for: pick(draw.detail, [1, 1, 100]) * MILLISECOND_NS };
  const faults: Step[] = [
    { drop: { request: 'any' } },
    { reject: { request: 'any', reason: 'other', count: 2 } },
    { reject: { request: 'any', reason: 'throttle', retryAfter: 5 * SECOND_NS } },
    { disconnect: { for: 10 * MILLISECOND_NS, silent: true } },
  ];
  if (draw.variant % 2 === 0) draft.add(pick(Math.floor(draw.detail / 3), faults));
  pick(draw.subVariant, [cancel, cancel, cancel, replace, place, fill, cancelAll])(draft, draw, order);
  draft.wait(pick(Math.floor(draw.variant / 2), [0, 0, draft.untilAnsweredNs]));
  const recoveryNs = draft.recoveryNs(outage.for);
  const gapsNs = [outage.for + MICROSECOND_NS, outage.for + draw.within * 3 * draft.roundTripNs + 1, recoveryNs];
  const gapNs = Math.ceil(pick(Math.floor(draw.variant / 6), gapsNs));
  if (!draft.repeat({ crash: outage }, pick(draw.subVariant, [2, 2, 3]), gapNs)) return;
  if (draw.subVariant % 2 === 0) fill(draft, draw, order);
  draft.expectRefusals(recoveryNs);
  if (draft.profile.cancelOnDisconnect !== false) draft.closed();
}

/** An intent comes when the budget is spent, and the gateway crashes just as it sends that from its queue. */
export function crashWhileQueued(draft: Draft, draw: Draw): void {
  const order = draft.working(draw);
  spendBudget(draft, draw);
  pick(draw.variant, [place, cancel, replace])(draft, draw, order);
  if (!draft.add({ crash: { for: MILLISECOND_NS, midSend: true } }, MICROSECOND_NS)) return;
  draft.wait(2 * draft.paceNs);
  draft.expectRefusals(draft.recoveryNs(MILLISECOND_NS));
}
