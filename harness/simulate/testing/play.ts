import { parse } from 'yaml';
import { parseScenario } from '../../scenario/parse.js';
import { simulate } from '../simulate.js';

export const BUY_A = 'new: { id: A, side: buy, qty: 10, price: 99.99 }';

/** Runs a scenario given as YAML. `entries` leaves out the probe that follows settling. */
export async function play(text, options = {}) {
  const trace = [];
  const result = await simulate(parseScenario(parse(text)), { ...options, trace: (entry) => trace.push(entry) });
  const entries = (type, kind?) =>
    trace.filter((entry) => entry.type === type && (kind ?? entry.kind) === entry.kind && !/#0\b/.test(entry.text));
  return { ...result, entries, timesOf: (type, kind?) => entries(type, kind).map(({ atNs }) => atNs) };
}
