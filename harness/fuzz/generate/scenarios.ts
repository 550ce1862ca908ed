import fc from 'fast-check';
import { SECOND_NS } from '../../../src/protocol/basics.js';
import type { ProfileName } from '../../profiles/built-in.js';
import { FAULT_KINDS } from '../../profiles/profile.js';
import type { Scenario } from '../../scenario/scenario.js';
import { Draft } from './draft.js';
import { type Draw, draw } from './draw.js';
import { amendAfterLull, FAULT_MOVES, fallSilent, kill, slowDown } from './fault-moves.js';
import { LONG_MOVES } from './long-moves.js';
import { crashRepeatedly, crashWhileQueued } from './recovery-moves.js';
import { setups } from './setup.js';
import type { Target } from './target.js';
import { type Move, makeRoom, TRADING_MOVES } from './trading-moves.js';
import { sometimes, values } from './values.js';

/** A move is about two steps. */
const MOVES_MAX = 42;
/** Far more than any generated scenario needs, and few enough that a gateway in a loop is soon stopped. */
const MAX_EVENTS = 1_000_000;

/** Whole scenarios, as plain data. Each switches its own mix of fault kinds on, from those that its profile allows. */
export function scenariosFor(target: Target): fc.Arbitrary<Scenario> {
  return fc
    .record({
      setup: setups(target),
      faultMix: fc.subarray([...FAULT_KINDS]),
      isRoomy: fc.boolean(),
      values,
      longFaultNs: sometimes(11, 130 * SECOND_NS, 130 * SECOND_NS, 400 * SECOND_NS),
      // Heartbeats make a long lull costly, so it is rare.
      lullNs: sometimes(15, ...[70, 70, 70, 70, 70, 70, 70, 1000].map((seconds) => seconds * SECOND_NS)),
      longMove: sometimes(12, ...LONG_MOVES),
      draws: fc.array(draw, { minLength: 1, maxLength: MOVES_MAX, size: 'max' }),
      killDraw: fc.oneof({ weight: 7, arbitrary: fc.constant(null) }, { weight: 1, arbitrary: draw }),
    })
    .map(({ setup, faultMix, isRoomy, values, longFaultNs, lullNs, longMove, draws, killDraw }) => {
      const draft = new Draft(setup, target.declares, values, { isRoomy, longFaultNs });
      const faults = faultMix.filter((kind) => draft.profile.faults.includes(kind));
      const faultMoves = faults.map((kind) => FAULT_MOVES[kind]);
      if (faults.includes('crash')) faultMoves.push([2, crashRepeatedly], [1, crashWhileQueued]);
      const moves = [...TRADING_MOVES, [1, slowDown] as const, ...faultMoves];
      const lastMoves = [...faultMoves];
      if (faults.includes('disconnect')) lastMoves.push([12, fallSilent]);
      if (faults.includes('bust')) lastMoves.push([8, amendAfterLull]);
      for (const [index, each] of draws.entries()) {
        // Early on, the draft still knows what is open and how much room there is.
        if (longMove !== undefined && index === Math.min(2, draws.length - 1)) {
          draft.recover();
          longMove(draft, each);
          if (draft.isOver) break;
        }
        if (index === Math.floor(draws.length / 2)) draft.wait(lullNs ?? 0);
        if (!each.isHasty) {
          draft.recover();
          makeRoom(draft, each);
        }
        // Later traffic often repairs a fault by chance, so half the scripts end on one, and then fall silent.
        const isLast = index === draws.length - 1 && each.move % 2 === 0 && faultMoves.length > 0;
        moveFor(isLast ? lastMoves : moves, Math.floor(each.move / 2))(draft, each);
        draft.wait(draft.gapNs(each));
      }
      if (killDraw?.isHasty === false) draft.recover();
      if (killDraw !== null && !draft.isOver) kill(draft, killDraw);
      // A script that is all faults would test nothing.
      if (!draft.steps.some((step) => step.new)) draft.working(draws[0] as Draw);
      // A gateway that wakes often needs more events for the same time.
      const affordableNs = target.affordableNs[setup.venue.profile as ProfileName] || Number.POSITIVE_INFINITY;
      return draft.scenario(MAX_EVENTS * (1 + Math.floor(draft.nowNs / affordableNs / 5)));
    });
}

function moveFor(moves: readonly (readonly [weight: number, move: Move])[], place: number): Move {
  let remaining = place % moves.reduce((sum, [weight]) => sum + weight, 0);
  for (const [weight, move] of moves) {
    remaining -= weight;
    if (remaining < 0) return move;
  }
  throw new RangeError(`no move at ${place}`);
}
