import { SECOND_NS, type Side } from '../../src/protocol/basics.js';
import type { MarketSpec } from '../scenario/scenario.js';
import type { Stage } from './stage.js';

type MarketStage = Pick<Stage, 'clock' | 'venue' | 'activity' | 'chooser' | 'impliedSymbol' | 'checks'>;

/**
 * A counterparty that sends market orders until the run winds down: a Poisson flow, or Poisson bursts whose sizes are
 * geometric. Either way `rate` is the mean number of orders a second.
 */
export function startMarket(stage: MarketStage, spec: MarketSpec, name: string): void {
  if (!spec.rate || spec.qty === undefined) return;
  const { clock, venue, activity, chooser } = stage;
  const { qty, symbol = stage.impliedSymbol, side: sides = 'sell', burst } = spec;
  const meanSize = burst?.size ?? 1;
  const gapNs = chooser.delays(name, { exponential: (SECOND_NS * meanSize) / spec.rate });
  const isBuy = chooser.chances(`${name}.side`, 0.5);
  const endsBurst = chooser.chances(`${name}.size`, 1 / meanSize);
  const trade = (side: Side): void => {
    if (activity.hasWoundDown) return;
    stage.checks.stepped({ verb: 'trade', side, qty, symbol });
    venue.engine.counterparty(symbol, side, qty, null, false);
    if (meanSize > 1 && !endsBurst()) clock.at(clock.nowNs + (burst?.gap ?? 0), trade, side);
  };
  const arrive = (): void => {
    if (activity.hasWoundDown) return;
    trade(sides === 'both' ? (isBuy() ? 'buy' : 'sell') : sides);
    clock.at(clock.nowNs + gapNs(), arrive);
  };
  clock.at(clock.nowNs + gapNs(), arrive);
}

/** Replays recorded trades, each as an order that goes no further than its price. The run lasts until they are over. */
export function startTape(stage: MarketStage, spec: MarketSpec, symbols: ReadonlySet<string>, untilNs: number): void {
  const { clock, venue, activity } = stage;
  const { tape = [], side: sides = 'sell' } = spec;
  const isWanted = (symbol?: string): boolean =>
    symbol === undefined || (symbols.has(symbol) && symbol === (spec.symbol ?? symbol));
  const trades = tape.filter(({ at, symbol }) => at <= untilNs && isWanted(symbol));
  const play = (index: number): void => {
    const {
      side = sides,
      qty,
      price,
      symbol = spec.symbol ?? stage.impliedSymbol,
    } = trades[index] as (typeof trades)[number];
    for (const each of side === 'both' ? (['sell', 'buy'] as const) : [side]) {
      stage.checks.stepped({ verb: 'trade', side: each, qty, ...(price === undefined ? {} : { price }), symbol });
      if (venue.engine.counterparty(symbol, each, qty, price ?? null, false) > 0) break;
    }
    const next = trades[index + 1];
    if (next === undefined) activity.end();
    else clock.at(next.at, play, index + 1);
  };
  if (trades[0] === undefined) return;
  activity.begin(trades.at(-1)?.at);
  clock.at(trades[0].at, play, 0);
}
