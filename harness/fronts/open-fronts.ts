import type { VenueRules } from '../../src/protocol/venue-rules.js';
import { fixVersionOf } from '../../src/wire/protocols.js';
import type { Clock } from '../kernel/scheduler.js';
import type { Network } from '../network/network.js';
import { PROFILES } from '../profiles/built-in.js';
import type { Member } from '../venue/member.js';
import type { WireDialect } from '../venue/wire-dialect.js';
import { DropCopyEndpoint } from './drop-copy-endpoint.js';
import { FixCodec } from './fix-codec.js';
import type { Front } from './front.js';
import { OuchCodec } from './ouch-codec.js';
import { TradingEndpoint, type TradingObserver } from './trading-endpoint.js';
import type { CodecSetup } from './venue-codec.js';

export interface FrontsOptions extends Pick<CodecSetup, 'credentials' | 'isSameSecret' | 'log'> {
  readonly observer: TradingObserver;
  readonly dropCopyLog?: CodecSetup['log'];
  /** Is told of logins that are refused, and of connections that end. */
  note(text: string): void;
}

export interface Fronts {
  readonly trading: TradingEndpoint;
  /** `null` on a venue without a drop copy. */
  readonly dropCopy: Front | null;
  readonly warnings: ReadonlySet<string>;
}

interface FrontedVenue {
  readonly clock: Clock;
  readonly rules: VenueRules;
  readonly network: Network;
  readonly member: Member;
}

/** Puts a trading front and a drop-copy front at the client's end of the network. The member must have a dialect. */
export function openFronts({ clock, rules, network, member }: FrontedVenue, options: FrontsOptions): Fronts {
  const { enricher, wire } = member.dialect as WireDialect;
  const { protocol, originEpochMs } = wire;
  const { observer, note, dropCopyLog } = options;
  const warnings = new Set<string>();
  const setup = {
    ...options,
    clock,
    originEpochMs,
    warnings,
    instruments: rules.instruments,
    findOrder: enricher.factsOf,
  };
  const codec = protocol === 'ouch' ? new OuchCodec(setup) : new FixCodec(setup, fixVersionOf(protocol));
  const trading = new TradingEndpoint(codec, network, observer, note);
  if (rules.dropCopyLagNs === null) return { trading, dropCopy: null, warnings };
  const copyCodec = new FixCodec({ ...setup, log: dropCopyLog }, fixVersionOf(protocol));
  const dropCopy = new DropCopyEndpoint(copyCodec, PROFILES.fix.venue, clock, (text) => note(`drop copy: ${text}`));
  network.onCopy = ({ report }) => dropCopy.session.send(enricher.report(report));
  return { trading, dropCopy: dropCopy.front, warnings };
}
