import { SECOND_NS, type Side } from '../../../src/protocol/basics.js';
import type { StrategySpec } from '../../scenario/scenario.js';
import type { Stage } from '../stage.js';
import { newIntent, sidesOf } from './order-maker.js';

/** Evenly spaced immediate-or-cancel orders, whatever becomes of them. `orders` counts the refused ones too. */
export function startFlood(stage: Stage, spec: StrategySpec & { kind: 'flood' }, untilNs: number): void {
  const { clock, activity } = stage;
  const sides = sidesOf(spec);
  let count = 0;
  const place = (): void =>
    stage.ask(newIntent(spec, stage.nextOrderKey(), sides[count % sides.length] as Side, 'ioc'), answered);
  const answered = (): void => {
    const nextAtNs = Math.round((++count * SECOND_NS) / spec.rate);
    if (count === spec.orders) activity.end();
    else if (nextAtNs >= untilNs) clock.at(untilNs, activity.end);
    else clock.at(nextAtNs, place);
  };
  activity.begin();
  clock.at(0, place);
}
