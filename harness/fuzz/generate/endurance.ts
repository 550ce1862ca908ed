import fc from 'fast-check';
import { MILLISECOND_NS, SECOND_NS } from '../../../src/protocol/basics.js';
import type { ProfileName } from '../../profiles/built-in.js';
import { profileOf } from '../../scenario/resolve.js';
import type { Scenario } from '../../scenario/scenario.js';
import { Draft } from './draft.js';
import { type Draw, draw, pick } from './draw.js';
import { churn, flap, manyFills, manyOpenOrders, manySymbols, replaceOften, saturate } from './long-moves.js';
import { longRunSetup } from './setup.js';
import type { BaseTarget, Target } from './target.js';
import { Terms } from './terms.js';
import { cancel, fill, place, replace, spendBudget } from './trading-moves.js';
import { PLAIN_VALUES, type Values, values } from './values.js';

const HOUR_NS = 3600 * SECOND_NS;
/** Past 2^32 milliseconds, which is 49.7 days. */
export const IDLE_MAX_NS = 50 * 24 * HOUR_NS;
/** Several times what a long scenario is sized for. */
const MAX_EVENTS = 2_500_000;

type Script = (draft: Draft, draw: Draw, affordableNs: number) => void;

/** Orders are left working and fills booked, nothing happens for a long time, and then everything must still work. */
function idle(forNs: number): Script {
  return (draft, draw, affordableNs) => {
    const idleNs = Math.min(forNs, affordableNs);
    const order = draft.working(draw);
    draft.add({ duplicate: { report: 'fill', after: idleNs } });
    fill(draft, { ...draw, size: 'one', recency: 0 }, order);
    draft.wait(idleNs + SECOND_NS);
    if (draw.variant % 3 === 0 && draft.add({ crash: { for: MILLISECOND_NS } }))
      draft.wait(draft.recoveryNs(SECOND_NS));
    draft.add({ bust: { id: order.id } });
    draft.wait(draft.untilAnsweredNs);
    spendBudget(draft, draw);
    for (const move of [fill, replace, cancel, place]) {
      draft.recover();
      move(draft, draw, order);
      draft.wait(draft.untilAnsweredNs);
    }
  };
}

function counted(move: typeof churn, count: number): Script {
  return (draft, draw, affordableNs) => move(draft, draw, Math.min(count, Math.ceil(affordableNs / draft.paceNs / 4)));
}

/**
 * Enough orders to fill the widest window twice over, without crashes and with them. These are about the venue's rate
 * limits, so they take a profile that has some, and a budget that is above them.
 */
const RATE_LIMIT_SCRIPTS = [0, 1].map((variant) =>
  counted((draft, draw, count) => saturate(draft, { ...draw, variant }, count), 4000),
);

/** The cheaper ones come first, so that a short campaign has them too. Each count is just past a common table size. */
const SCRIPTS: readonly Script[] = [
  idle(3 * HOUR_NS),
  counted(replaceOften, 1100),
  counted(churn, 4200),
  idle(26 * HOUR_NS),
  counted(manySymbols, 300),
  counted(manyFills, 5200),
  counted(flap, 130),
  idle(IDLE_MAX_NS),
  counted(manyOpenOrders, 520),
  ...RATE_LIMIT_SCRIPTS,
  counted(churn, 10_500),
];

/** The default campaign has this many batches. It runs each script three times, and then the costliest once. */
const ROUND_BATCHES = 50;
const ROUND = [...SCRIPTS, ...SCRIPTS, ...SCRIPTS, counted(churn, 66_000)];

/**
 * The one long scenario of a batch, if it has one. These cost too much to be drawn often, and would be missed if they
 * were drawn rarely, so they take turns.
 */
export function enduranceScenarios(target: Target, batchIndex: number): fc.Arbitrary<Scenario> | undefined {
  const script = ROUND[batchIndex % ROUND_BATCHES];
  if (script === undefined) return undefined;
  const { profiles, fixed } = target;
  const affordableNs = (profile: ProfileName): number => target.affordableNs[profile] ?? 0;
  const longestNs = Math.max(...profiles.map(affordableNs));
  const limited = profiles.filter((profile) => profileOf({ ...fixed.venue, profile }).throttle.length > 0);
  const needsLimits = RATE_LIMIT_SCRIPTS.includes(script);
  const affordable = profiles.filter((profile) => 2 * affordableNs(profile) >= longestNs);
  const suitable = needsLimits && limited.length > 0 ? limited : affordable;
  // Each round of the scripts takes the next profile.
  const profile = pick(Math.floor(batchIndex / SCRIPTS.length), suitable);
  return fc.record({ values, draw }).map(({ values, draw }) => {
    // Terms that a gateway may refuse would waste the whole scenario, so only the names vary.
    const draft = longRunDraft(target, profile, { ...PLAIN_VALUES, nameOf: values.nameOf }, needsLimits);
    script(draft, draw, affordableNs(profile));
    return draft.scenario(MAX_EVENTS);
  });
}

export function longRunDraft(target: BaseTarget, profile: ProfileName, values: Values, hasHighRate = false): Draft {
  const terms = new Terms(target, { profile, protocol: target.fixed.network?.protocol }, values);
  return new Draft(longRunSetup(target, terms, hasHighRate), terms, { hasSmallOrders: true });
}
