import { SECOND_NS } from '../../src/protocol/basics.js';

export interface RaceModel {
  /** One way, for the order and for its cancel. */
  readonly latencyNs: number;
  readonly reportDelayNs: number;
  /** Fills a second on a resting order. */
  readonly fillRate: number;
  /** The mean of an exponential hold, which starts when the order is sent. */
  readonly holdNs: number;
}

/** The chance that a fill crosses the cancel of an order that has rested for longer than the round trip. */
export function restedRaceRate({ latencyNs, reportDelayNs, fillRate }: RaceModel): number {
  return 1 - Math.exp((-fillRate * (latencyNs + reportDelayNs)) / SECOND_NS);
}

/** The chance over all cancels. An order that is cancelled young was exposed only for as long as it was held. */
export function exactRaceRate(model: RaceModel): number {
  const windowNs = model.latencyNs + model.reportDelayNs;
  const fillsPerNs = model.fillRate / SECOND_NS;
  const holdEndsPerNs = 1 / model.holdNs;
  const holdEndsFirst = holdEndsPerNs / (holdEndsPerNs + fillsPerNs);
  const young = 1 - Math.exp(-holdEndsPerNs * windowNs);
  const youngAndUnfilled = holdEndsFirst * (1 - Math.exp(-(holdEndsPerNs + fillsPerNs) * windowNs));
  // An older order is cancelled only if no fill has been reported by then.
  const oldAndCancelled = (1 - young) * holdEndsFirst;
  return (young - youngAndUnfilled + oldAndCancelled * restedRaceRate(model)) / (young + oldAndCancelled);
}
