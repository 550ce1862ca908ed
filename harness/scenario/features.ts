import { hasDefaultScales, instrumentOf } from '../../src/protocol/instruments.js';
import type { Feature } from '../../src/protocol/port.js';
import { instrumentsOf } from './resolve.js';
import { listOf, type Scenario, type Step, tradedSymbols } from './scenario.js';

/** What a gateway must support for this step to be a fair test of it. */
export function featureOf(step: Step): Feature | undefined {
  if (step.new !== undefined) return step.new.price === null ? 'marketOrders' : undefined;
  if (step.replace !== undefined) return 'replace';
  if (step.cancelAll !== undefined) return 'cancelAll';
  if (step.kill !== undefined) return 'kill';
  if (step.crash !== undefined) return 'restart';
  return (step.bust ?? step.correct) === undefined ? undefined : 'busts';
}

export function featuresOf(scenario: Scenario): Set<Feature> {
  const { steps = [], strategy } = scenario;
  const features = new Set<Feature | undefined>(steps.map(featureOf));
  if (listOf(strategy).some((spec) => spec.kind === 'quoter' && spec.then === 'replace')) features.add('replace');
  const instruments = instrumentsOf(scenario);
  if (
    instruments &&
    [...tradedSymbols(scenario)].some((symbol) => !hasDefaultScales(instrumentOf(instruments, symbol)))
  )
    features.add('instruments');
  features.delete(undefined);
  return features as Set<Feature>;
}
