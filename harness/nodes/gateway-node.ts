import type { Intent } from '../../src/protocol/intents.js';
import type { Gateway, Store } from '../../src/protocol/port.js';
import type { Request } from '../../src/protocol/requests.js';
import { type ResultListener, type Turn, TurnLoop } from '../../src/stack/turn-loop.js';
import type { Action } from '../scenario/action.js';
import { type Expectation, impliedSymbol, type Scenario, tradedSymbols } from '../scenario/scenario.js';
import type { VenueOrder } from '../venue/venue-order.js';
import { ByteLauncher } from './byte-launcher.js';
import type { DrivenClient, NodeContext } from './context.js';
import type { GatewayProcess, Launcher, ProcessListener } from './gateway-process.js';
import { GatewayTap } from './gateway-tap.js';
import { ObjectLauncher } from './object-launcher.js';
import type { Subject } from './subject.js';

/** A crash that waits for the gateway's next request, for that to be written to the link, or for some more writes. */
interface PendingCrash {
  waitsFor: 'request' | 'link' | number;
  readonly crash: () => void;
}

/** The simulated gateway: starts it, crashes it and starts it again, and stands in for it while it is down. */
export class GatewayNode implements DrivenClient, ProcessListener {
  readonly symbols: ReadonlySet<string>;
  readonly impliedSymbol: string;
  readonly store: Store;
  /** Is given a copy of all that the gateway writes to its store. */
  storeCopy: Store | undefined = undefined;
  private readonly launcher: Launcher;
  /** `null` while the gateway is down. */
  private process: GatewayProcess | null = null;
  /** The process's loop, or while it is down one that refuses every intent as `offline`. */
  private loop: TurnLoop;
  /** A kill and the drop copy wait for a gateway that is down. */
  private readonly heldTurns: Turn[] = [];
  private pendingCrash: PendingCrash | null = null;
  private restartAtNs = 0;
  private isRestartDue = false;
  private lastOrderKey = 0;

  constructor(
    private readonly world: NodeContext,
    scenario: Scenario,
    subject: Subject,
  ) {
    const wire = world.member.dialect?.wire;
    // Only a restart reads the store, so without a crash a long run need not keep it.
    const keepsStore = wire === undefined && scenario.steps?.some((step) => step.crash !== undefined) === true;
    let stored: unknown[] = [];
    this.symbols = tradedSymbols(scenario);
    this.impliedSymbol = impliedSymbol(scenario, this.symbols);
    this.loop = new TurnLoop(world.clock);
    this.store = {
      append: (entry) => {
        if (keepsStore) stored.push(entry);
        this.storeCopy?.append(entry);
      },
      replace: (entries) => {
        if (!keepsStore && this.storeCopy === undefined) return;
        const all = [...entries];
        if (keepsStore) stored = [...all];
        this.storeCopy?.replace(all);
      },
    };
    if (wire === undefined) world.network.onCopy = (copy) => this.push(copy);
    this.launcher =
      wire === undefined
        ? new ObjectLauncher(world, subject, scenario.gateway?.options ?? {}, this, () => [...stored])
        : new ByteLauncher(world, subject, wire, this);
  }

  get hasWork(): boolean {
    return this.loop.hasTurns || this.isRestartDue;
  }

  /** Starts the gateway for the first time. `ready` runs before the gateway can send anything. */
  async start(ready: (gateway: Gateway) => void): Promise<void> {
    const process = await this.launch(false);
    ready(process.gateway);
    process.start();
  }

  /** Does the work that is waiting. Returns a promise only if it has to wait for the gateway. */
  run(): Promise<void> | undefined {
    if (this.process !== null) return this.process.run();
    if (!this.loop.hasTurns) return this.restart();
    return this.loop.run(new GatewayTap(this.world, { intent: () => 'offline', receive: () => {} }));
  }

  ask(intent: Intent, onResult: ResultListener): void {
    this.push({ kind: 'intent', intent, onResult });
  }

  crash({ for: forNs, midSend, afterWrites }: Action<'crash'>, onCrash: () => void): void {
    const crash = (): void => {
      this.crashNow(forNs);
      onCrash();
    };
    if (midSend || afterWrites) this.pendingCrash = { waitsFor: afterWrites ?? 'request', crash };
    else crash();
  }

  cancelPendingCrash(): void {
    this.pendingCrash = null;
  }

  nextOrderKey(): number {
    return ++this.lastOrderKey;
  }

  readonly findOrder = (name: string): VenueOrder | undefined => this.world.checks.venueOrderOf(name);

  expect(expectation: Expectation): void {
    this.world.checks.expect(expectation, this.findOrder);
  }

  sending(request: Request, isInTimer: boolean, send: (request: Request) => void): void {
    const { checks, member } = this.world;
    const pending = this.pendingCrash;
    const isLast = pending?.waitsFor === 'request' && checks.carriesOutIntent(request, isInTimer);
    checks.sent(request);
    send(request);
    if (!isLast) return;
    // Over bytes, the request leaves only when the transaction has been stored.
    if (member.dialect === null) this.takePendingCrash();
    else pending.waitsFor = 'link';
  }

  wrote(target: 'file' | 'link'): void {
    const pending = this.pendingCrash;
    if (pending === null) return;
    if (typeof pending.waitsFor === 'number' ? --pending.waitsFor === 0 : pending.waitsFor === target)
      this.takePendingCrash();
  }

  private takePendingCrash(): void {
    const { crash } = this.pendingCrash as PendingCrash;
    this.pendingCrash = null;
    crash();
  }

  private push(turn: Turn): void {
    if (this.process !== null) this.loop.push(turn);
    else if (turn.kind === 'copy' || (turn.kind === 'intent' && turn.intent.kind === 'kill')) this.heldTurns.push(turn);
    else if (turn.kind === 'intent') this.loop.push(turn);
  }

  private crashNow(forNs: number): void {
    const { clock, checks, activity } = this.world;
    const { process } = this;
    this.restartAtNs = Math.max(this.restartAtNs, clock.nowNs + forNs);
    clock.at(this.restartAtNs, () => {
      this.isRestartDue = this.process === null && clock.nowNs >= this.restartAtNs;
    });
    if (process !== null) {
      this.process = null;
      this.loop = new TurnLoop(clock);
      process.stop();
      for (const turn of process.loop.stop()) this.push(turn);
    }
    checks.gatewayCrashed();
    activity.timedFault(forNs);
    // Over bytes, a crash can make the venue repeat a reject, and its Retry-After then starts again.
    if (this.world.member.dialect !== null) activity.faultInjected(0);
  }

  private async restart(): Promise<void> {
    this.isRestartDue = false;
    const process = await this.launch(true);
    process.start();
    for (const turn of this.heldTurns.splice(0)) this.push(turn);
  }

  private async launch(isRestart: boolean): Promise<GatewayProcess> {
    const process = await this.launcher.launch(isRestart);
    this.process = process;
    this.loop = process.loop;
    if (isRestart) this.world.checks.gatewayStarted(process.gateway, true);
    return process;
  }
}
