import type { Address } from '../env/env.js';
import { type GatewayOptions, resolveSettings, SettingsError } from '../gateway/settings.js';
import type { VenueRules } from '../protocol/venue-rules.js';
import { frameFix } from '../wire/fix/framing.js';
import { Tag } from '../wire/fix/tags.js';
import { ouchClientCodec } from '../wire/ouch/client-codec.js';
import { PROTOCOLS, type Protocol, type RuleOptions, rulesOn } from '../wire/protocols.js';

export interface Endpoint extends Address {
  /** SoupBinTCP's username, or FIX's SenderCompID. */
  readonly user: string;
  readonly password?: string | undefined;
  /** FIX's TargetCompID. */
  readonly targetCompId?: string | undefined;
}

export interface StackOptions {
  readonly protocol: Protocol;
  readonly venue: Endpoint;
  /** A FIX session that repeats the executions and cancellations. */
  readonly dropCopy?: Endpoint | undefined;
  /** The journal's path. The session's numbers are kept beside it. */
  readonly journal: string;
  readonly settings: GatewayOptions;
  /** What the venue publishes. Queries and mass cancels are off unless they are given here. */
  readonly rules?: RuleOptions | undefined;
}

/** Checks the options before any file is touched, and returns the rules that they come to. */
export function checkedRules({ protocol, venue, dropCopy, settings, rules: given }: StackOptions): VenueRules {
  if (!PROTOCOLS.includes(protocol)) throw new SettingsError(`protocol must be one of ${PROTOCOLS.join(', ')}`);
  checkEndpoint(venue, protocol !== 'ouch');
  if (dropCopy !== undefined) checkEndpoint(dropCopy, true);
  const rules = rulesOn(protocol, dropCopy === undefined ? { ...given, dropCopyLagNs: null } : given);
  resolveSettings(settings, rules);
  return rules;
}

/** Credentials that the protocol cannot carry throw a `WireError` now, not at the first login. */
function checkEndpoint({ port, user, password = '', targetCompId }: Endpoint, isFix: boolean): void {
  if (!Number.isInteger(port) || port < 1 || port > 65_535) throw new SettingsError(`${port} is no port`);
  if (!user) throw new SettingsError('a session needs a user');
  if (isFix && !targetCompId) throw new SettingsError('a FIX session needs a targetCompId');
  if (isFix) {
    frameFix({
      version: '',
      fields: [
        [Tag.SenderCompID, user],
        [Tag.TargetCompID, targetCompId],
        [Tag.Password, password || undefined],
      ],
    });
  } else {
    const codec = ouchClientCodec(user, password, { soupSession: '' }, () => undefined);
    codec.encode({ kind: 'login', seq: 0, nextSeq: 1, reset: false }, 0);
  }
}
