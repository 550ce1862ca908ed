import { SECOND_NS } from '../protocol/basics.js';
import { hasDefaultScales, type Instrument } from '../protocol/instruments.js';
import type { SessionRules, VenueRules } from '../protocol/venue-rules.js';

export const PROTOCOLS = ['fix44', 'fix42', 'ouch'] as const;

export type Protocol = (typeof PROTOCOLS)[number];

export type RuleOptions = Partial<Omit<VenueRules, 'session'>> & { readonly session?: Partial<SessionRules> };

/** An OUCH venue's drop copy speaks FIX 4.4. */
export function fixVersionOf(protocol: Protocol): 'FIX.4.2' | 'FIX.4.4' {
  return protocol === 'fix42' ? 'FIX.4.2' : 'FIX.4.4';
}

/** FIX carries any scales. OUCH 4.2 has whole shares, and prices with four decimals. */
export function carriesInstrument(protocol: Protocol, instrument: Instrument): boolean {
  return protocol !== 'ouch' || hasDefaultScales(instrument);
}

/** Completes a venue's rules. Optional features are off unless given, and always off if the protocol lacks them. */
export function rulesOn(protocol: Protocol, given: RuleOptions = {}): VenueRules {
  const isFix = protocol !== 'ouch';
  const heartbeatNs = given.session?.heartbeatNs ?? (isFix ? 5 : 1) * SECOND_NS;
  const timeoutNs = isFix ? Math.ceil(2.4 * heartbeatNs) : 15 * heartbeatNs;
  return {
    replaceQty: 'total',
    twoLegReplace: false,
    cancelBy: 'clientId',
    massCancel: false,
    queries: null,
    dropCopyLagNs: SECOND_NS,
    losesMessages: isFix,
    throttlesSilently: false,
    limits: [],
    ...given,
    ...(protocol === 'fix44' ? {} : { massCancel: false, queries: null }),
    session: {
      heartbeatNs,
      timeoutNs,
      resendMax: null,
      failedLogins: null,
      ...given.session,
      kind: isFix ? 'fix' : 'soup',
    },
  };
}
