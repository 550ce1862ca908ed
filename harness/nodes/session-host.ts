import type { VenueFrame } from '../../src/protocol/frames.js';
import type { Inbound } from '../../src/protocol/port.js';
import type { Copy } from '../../src/protocol/reports.js';
import type { Request } from '../../src/protocol/requests.js';
import { type ClientSession, freshSessionMemory, type SessionPort } from '../../src/session/client-session.js';
import type { createSession } from '../../src/session/create-session.js';
import { Alarm } from '../kernel/alarm.js';
import type { ClientEnd, Network } from '../network/network.js';
import type { Stage } from './stage.js';

/** Runs the session layer under the gateway's port, as a FIX engine would. Its numbers survive a crash. */
export class SessionHost implements ClientEnd {
  private session: ClientSession | null = null;
  private readonly memory = freshSessionMemory();
  private readonly alarm: Alarm;
  private readonly port: SessionPort;

  constructor(
    private readonly run: Stage,
    private readonly network: Network,
    private readonly notify: Stage['checks'],
    private readonly create: typeof createSession,
    private readonly deliver: (message: Inbound) => void,
  ) {
    this.alarm = new Alarm(run.clock, () => {
      this.session?.timer(run.clock.nowNs);
      this.rearm();
    });
    this.port = {
      connect: () => network.connect(),
      close: () => network.closeFromClient(),
      deliver,
      write: (frame) => {
        notify.wrote(frame);
        network.writeToVenue(frame);
      },
    };
  }

  start(isRestart: boolean): void {
    const { session: rules } = this.run.rules;
    // The logins that the run starts after took the first number each way.
    if (!isRestart && rules.kind === 'fix') Object.assign(this.memory, { nextInSeq: 2, nextOutSeq: 2 });
    this.session = this.create(rules, this.port, this.memory);
    if (!isRestart) this.session.assumeLoggedIn();
    this.rearm();
  }

  crash(): void {
    this.session = null;
    this.network.closeFromClient();
  }

  send(request: Request): void {
    this.session?.send(request, this.run.clock.nowNs);
  }

  opened(): void {
    this.session?.opened(this.run.clock.nowNs);
    this.rearm();
  }

  closed(): void {
    this.session?.closed(this.run.clock.nowNs);
    this.rearm();
  }

  frame(frame: VenueFrame): void {
    this.notify.read(frame);
    this.session?.frame(frame, this.run.clock.nowNs);
    this.rearm();
  }

  copy(copy: Copy): void {
    this.deliver(copy);
  }

  private rearm(): void {
    if (this.session !== null) this.alarm.noLaterThan(this.session.nextDueNs);
  }
}
