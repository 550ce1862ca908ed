import { SECOND_NS, type Side } from '../../src/protocol/basics.js';
import { randomStream, sampler } from '../kernel/random.js';
import type { MarketSpec } from '../scenario/scenario.js';
import type { Stage } from './stage.js';

/**
 * A counterparty that sends market orders until the run winds down: a Poisson flow, or Poisson bursts whose sizes are
 * geometric. Either way `rate` is the mean number of orders a second.
 */
export function startMarket(
  stage: Pick<Stage, 'clock' | 'venue' | 'activity' | 'seed' | 'impliedSymbol' | 'observers'>,
  spec: MarketSpec,
  name: string,
): void {
  if (spec.rate === 0) return;
  const { clock, venue, activity, seed } = stage;
  const { qty, symbol = stage.impliedSymbol, side: sides = 'sell', burst } = spec;
  const meanSize = burst?.size ?? 1;
  const gapNs = sampler({ exponential: (SECOND_NS * meanSize) / spec.rate }, seed, name);
  const drawSide = randomStream(seed, `${name}.side`);
  const drawSize = randomStream(seed, `${name}.size`);
  const trade = (side: Side): void => {
    if (activity.hasWoundDown) return;
    stage.observers.notify.stepped({ trade: { side, qty, symbol } });
    venue.engine.counterparty(symbol, side, qty, null, false);
    if (meanSize > 1 && drawSize() >= 1 / meanSize) clock.at(clock.nowNs + (burst?.gap ?? 0), trade, side);
  };
  const arrive = (): void => {
    if (activity.hasWoundDown) return;
    trade(sides === 'both' ? (drawSide() < 0.5 ? 'buy' : 'sell') : sides);
    clock.at(clock.nowNs + gapNs(), arrive);
  };
  clock.at(clock.nowNs + gapNs(), arrive);
}
