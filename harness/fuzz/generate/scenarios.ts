import fc from 'fast-check';
import type { Scenario } from '../../scenario/scenario.js';
import { FAULT_KINDS } from '../../venue/profiles/profile.js';
import { Draft } from './draft.js';
import { type Draw, draw } from './draw.js';
import { FAULT_MOVES, kill } from './fault-moves.js';
import { setups } from './setup.js';
import type { Target } from './target.js';
import { type Move, TRADING_MOVES } from './trading-moves.js';

/** A move is about two steps. */
const MOVES_MAX = 48;
/** Far more than any generated scenario needs, and few enough that a gateway in a loop is soon stopped. */
const MAX_EVENTS = 1_000_000;

/** Whole scenarios, as plain data. Each switches its own mix of fault kinds on, from those that its profile allows. */
export function scenariosFor(target: Target): fc.Arbitrary<Scenario> {
  const { supports = [] } = target.declares;
  return fc
    .record({
      setup: setups(target),
      faultMix: fc.subarray([...FAULT_KINDS]),
      isRoomy: fc.boolean(),
      draws: fc.array(draw, { minLength: 1, maxLength: MOVES_MAX, size: 'max' }),
      killDraw: fc.oneof({ weight: 7, arbitrary: fc.constant(null) }, { weight: 1, arbitrary: draw }),
    })
    .map(({ setup, faultMix, isRoomy, draws, killDraw }) => {
      const draft = new Draft(setup, supports, isRoomy);
      const faults = faultMix.filter((kind) => draft.profile.faults.includes(kind));
      const moves = [...TRADING_MOVES, ...faults.map((kind) => FAULT_MOVES[kind])];
      const totalWeight = moves.reduce((sum, [weight]) => sum + weight, 0);
      for (const each of draws) {
        moveFor(moves, each.move % totalWeight)(draft, each);
        draft.wait(draft.gapNs(each));
      }
      if (killDraw !== null) kill(draft, killDraw);
      // A script that is all faults would test nothing.
      draft.working(draws[0] as Draw);
      return { ...setup, maxEvents: MAX_EVENTS, steps: draft.steps.sort((a, b) => (a.at ?? 0) - (b.at ?? 0)) };
    });
}

function moveFor(moves: readonly (readonly [weight: number, move: Move])[], place: number): Move {
  let remaining = place;
  for (const [weight, move] of moves) {
    remaining -= weight;
    if (remaining < 0) return move;
  }
  throw new RangeError(`no move at ${place}`);
}
