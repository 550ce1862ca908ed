import type { GatewayOptions } from '../gateway/settings.js';
import type { Alert, Inbound } from '../protocol/port.js';
import type { Protocol, RuleOptions } from '../wire/protocols.js';

export interface Endpoint {
  /** Loopback, if left out. */
  readonly host?: string | undefined;
  readonly port: number;
  /** SoupBinTCP's username, or FIX's SenderCompID. */
  readonly user: string;
  readonly password?: string | undefined;
  /** FIX's TargetCompID. */
  readonly targetCompId?: string | undefined;
}

export interface LiveGatewayOptions {
  readonly protocol: Protocol;
  readonly venue: Endpoint;
  /** A FIX session that repeats the executions and cancellations. */
  readonly dropCopy?: Endpoint | undefined;
  /** The journal's path. The session's numbers are kept beside it. */
  readonly journal: string;
  readonly settings: GatewayOptions;
  /** What the venue publishes. Queries and mass cancels are off unless they are given here. */
  readonly rules?: RuleOptions | undefined;
  /** `false` leaves writes to the operating system's cache, which survives a killed process but not a power cut. */
  readonly sync?: boolean | undefined;
  /** Called once the gateway has acted on a message. It may send intents. */
  readonly onMessage?: ((message: Inbound) => void) | undefined;
  /** Without it, alerts are written to stderr. */
  readonly onAlert?: ((alert: Alert) => void) | undefined;
}
