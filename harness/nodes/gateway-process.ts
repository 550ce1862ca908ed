import type { Gateway, Store } from '../../src/protocol/port.js';
import type { Request } from '../../src/protocol/requests.js';
import type { TurnLoop } from '../../src/stack/turn-loop.js';

/** The gateway under test, from one start to its crash. Once it is stopped, nothing that it does has any effect. */
export interface GatewayProcess {
  readonly gateway: Gateway;
  readonly loop: TurnLoop;
  /** Lets it connect and send. The checks must know of the gateway first. */
  start(): void;
  /** Takes the turns that are waiting. Returns a promise only if the gateway did. */
  run(): Promise<void> | undefined;
  stop(): void;
}

/** What a process tells the node that runs it. `sending` and `wrote` may crash the process. */
export interface ProcessListener {
  /** The gateway sends a request. `send` hands it to the session. */
  sending(request: Request, isInTimer: boolean, send: (request: Request) => void): void;
  wrote(target: 'file' | 'link'): void;
  /** Is given all that the gateway writes to its store. */
  readonly store: Store;
}

/** Starts the gateway, and again after each crash. It holds what survives a crash. */
export interface Launcher {
  launch(isRestart: boolean): GatewayProcess | Promise<GatewayProcess>;
}
