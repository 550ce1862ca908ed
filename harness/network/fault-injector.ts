import type { MessageClass } from '../../src/protocol/venue-rules.js';
import type { Chooser } from '../kernel/chooser.js';
import { type Channel, type MessagePattern, matchesPattern } from '../scenario/message-kinds.js';
import type { Step } from '../scenario/scenario.js';
import type { Refusal } from '../venue/order-desk.js';
import type { PlantedFaults } from '../venue/venue.js';

type MessageFault = 'drop' | 'delay' | 'duplicate' | 'reject';

interface Trap {
  readonly how: MessageFault | 'trigger';
  readonly step: Step;
  readonly pattern: MessagePattern;
  remaining: number;
  readonly chance: (() => boolean) | null;
}

interface Kinded {
  readonly kind: string;
  readonly report?: Kinded;
}

export interface PlantedListener {
  sprang(step: Step, how: MessageFault, message: Kinded): void;
  triggered(step: Step): void;
}

/** The faults that lie in wait for a message, and the steps that a message sets off. */
export class FaultInjector implements PlantedFaults {
  private traps: Trap[] = [];

  constructor(
    private readonly chooser: Chooser,
    private readonly listener: PlantedListener,
  ) {}

  clear(): void {
    this.traps = [];
  }

  plant(how: MessageFault, step: Step, streamName: string): void {
    const pattern = step[how];
    if (pattern === undefined) return;
    const chance = pattern.chance === undefined ? null : this.chooser.chances(streamName, pattern.chance);
    this.traps.push({
      how,
      step,
      pattern,
      remaining: chance ? Number.POSITIVE_INFINITY : (pattern.count ?? 1),
      chance,
    });
  }

  awaitMessage(step: Step, pattern: MessagePattern, nth: number): void {
    this.traps.push({ how: 'trigger', step, pattern, remaining: nth, chance: null });
  }

  /** Faults drawn by chance would never let the run settle. */
  stopChance(): void {
    this.traps = this.traps.filter(({ chance }) => chance === null);
  }

  /** A message is put on the wire. Returns how much later it arrives for it, or -1 if it never does. */
  travel(channel: Channel, message: Kinded): number {
    return this.traps.length === 0 ? 0 : this.meetTraps(channel, message);
  }

  echoAfterNs(channel: Channel, message: Kinded): number {
    const step = this.traps.length === 0 ? undefined : this.spring('duplicate', channel, message);
    return step === undefined ? -1 : (step.duplicate?.after ?? 0);
  }

  refusal(request: { readonly kind: MessageClass }): Refusal | null {
    if (this.traps.length === 0) return null;
    const reject = this.spring('reject', 'request', request)?.reject;
    if (reject === undefined) return null;
    const { retryAfter: retryAfterNs = 0, reason = retryAfterNs > 0 ? 'throttle' : 'other' } = reject;
    return { reason, retryAfterNs };
  }

  private meetTraps(channel: Channel, message: Kinded): number {
    for (const trap of this.traps) {
      if (trap.how !== 'trigger' || !matchesPattern(trap.pattern, channel, kindOf(message))) continue;
      if (this.spend(trap)) this.listener.triggered(trap.step);
    }
    if (this.spring('drop', channel, message) !== undefined) return -1;
    return this.spring('delay', channel, message)?.delay?.by ?? 0;
  }

  private spring(how: MessageFault, channel: Channel, message: Kinded): Step | undefined {
    for (const trap of this.traps) {
      if (trap.how !== how || !matchesPattern(trap.pattern, channel, kindOf(message))) continue;
      if (trap.chance !== null && !trap.chance()) continue;
      this.spend(trap);
      this.listener.sprang(trap.step, how, message);
      return trap.step;
    }
    return undefined;
  }

  /** Returns whether that was its last. */
  private spend(trap: Trap): boolean {
    if (--trap.remaining > 0) return false;
    this.traps = this.traps.filter((other) => other !== trap);
    return true;
  }
}

/** A copy goes by the kind of the report in it. */
function kindOf(message: Kinded): string {
  return (message.report ?? message).kind;
}
