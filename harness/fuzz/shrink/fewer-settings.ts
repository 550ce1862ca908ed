import { instrumentOf, limitQty } from '../../../src/protocol/instruments.js';
import { mapAmounts } from '../../scenario/amounts.js';
import { defaultProfileName, instrumentsOf } from '../../scenario/resolve.js';
import { gridOf } from '../../scenario/scale.js';
import { tradedSymbols } from '../../scenario/scenario.js';
import { omit, type Trial } from './trial.js';

/** Tries the run over objects in place of bytes, which shows whether the wire has a part in the failure. */
export async function dropProtocol(trial: Trial): Promise<void> {
  const { network, venue, steps = [] } = trial.best;
  if (network?.protocol === undefined) return;
  const overObjects = steps.map(({ crash, ...step }) => {
    if (crash === undefined) return step;
    return { ...step, crash: crash.afterWrites === undefined ? crash : { for: crash.for, midSend: true } };
  });
  const sameVenue = { profile: defaultProfileName(network.protocol), ...venue };
  await trial.attempt({ ...trial.best, network: omit(network, 'protocol'), venue: sameVenue, steps: overObjects });
}

/** Tries the default instrument for every symbol, with each lot as one share. Failing that, it tries fewer keys. */
export async function dropInstruments(trial: Trial): Promise<void> {
  const instruments = instrumentsOf(trial.best);
  if (instruments === undefined) return;
  const inLots = mapAmounts(trial.best, (amount) => Math.ceil(amount.value / gridOf(amount).size));
  // One limit is a different number of lots in each symbol.
  for (const symbol of tradedSymbols(trial.best)) {
    const instrument = instrumentOf(instruments, symbol);
    const candidate = omit(inLots, 'instruments');
    for (const key of ['maxLong', 'maxShort'] as const) {
      const limit = candidate.gateway?.[key];
      if (limit === undefined || key in (trial.fixed.gateway ?? {})) continue;
      candidate.gateway = { ...candidate.gateway, [key]: Math.floor(limitQty(limit, instrument) / instrument.lot) };
    }
    if (await trial.attempt(candidate)) return;
  }
  for (const [symbol, listing] of Object.entries(trial.best.instruments ?? {})) {
    for (const key of ['fees', 'multiplier', 'tick'].filter((each) => each in listing)) {
      const listings = trial.best.instruments ?? {};
      await trial.attempt({ ...trial.best, instruments: { ...listings, [symbol]: omit(listings[symbol] ?? {}, key) } });
    }
  }
}

/** Leaves out each setting that the failure does not need, except those in `fixed`. */
export async function dropSettings(trial: Trial): Promise<void> {
  for (const section of ['network', 'venue', 'gateway'] as const) {
    for (const key of Object.keys(trial.best[section] ?? {})) {
      if (['profile', 'protocol', 'options'].includes(key) || key in (trial.fixed[section] ?? {})) continue;
      const rest = omit(trial.best[section] ?? {}, key);
      const isEmpty = Object.keys(rest).length === 0;
      await trial.attempt(isEmpty ? omit(trial.best, section) : { ...trial.best, [section]: rest });
    }
  }
  for (const key of ['expect', 'duration', 'seed']) if (key in trial.best) await trial.attempt(omit(trial.best, key));
}
