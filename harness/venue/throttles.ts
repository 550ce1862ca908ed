import { SECOND_NS } from '../../src/protocol/basics.js';
import type { MessageClass, PublishedLimit } from '../../src/protocol/venue-rules.js';
import { type Throttle, weightsOf } from '../profiles/profile.js';
import { createMeter, type Meter } from './meters.js';
import type { Refusal } from './order-desk.js';

interface Gate {
  readonly throttle: Throttle;
  readonly weights: PublishedLimit['weights'];
  readonly accepted: Meter;
  readonly attempts: Meter | null;
  /** The Retry-After in force, and how often it has been ignored. */
  retryAtNs: number;
  warnedAtNs: number;
  strikes: number;
}

/** All of a session's throttles, which a message must pass together. */
export class Throttles {
  bans = 0;
  private bannedUntilNs = 0;
  private readonly gates: Gate[];

  constructor(throttles: readonly Throttle[]) {
    this.gates = throttles.map((throttle) => {
      const { terminateAbove: limit } = throttle;
      const attempts = limit === undefined ? null : createMeter({ ...throttle, limit, burst: limit });
      const accepted = createMeter(throttle);
      return { throttle, weights: weightsOf(throttle), accepted, attempts, retryAtNs: 0, warnedAtNs: 0, strikes: 0 };
    });
  }

  /** When the throttles that queue would let this through. */
  dequeueAtNs(kind: MessageClass, nowNs: number): number {
    let atNs = nowNs;
    for (const { throttle, weights, accepted } of this.gates) {
      if (throttle.action === 'queue' && weights[kind] > 0)
        atNs = Math.max(atNs, accepted.fitsAtNs(weights[kind], nowNs));
    }
    return atNs;
  }

  /** Counts an arrival, accepted or not. Returns true if it passes a second threshold, which ends the session. */
  attempt(kind: MessageClass, nowNs: number): boolean {
    let terminates = false;
    for (const { weights, attempts } of this.gates) {
      if (attempts === null || weights[kind] === 0) continue;
      if (attempts.fitsAtNs(weights[kind], nowNs) > nowNs) terminates = true;
      else attempts.count(weights[kind], nowNs);
    }
    return terminates;
  }

  /** `null` lets the message in, and counts it. */
  judge(kind: MessageClass, sentAtNs: number, nowNs: number): Refusal | 'disconnect' | null {
    if (nowNs < this.bannedUntilNs) return this.banned(nowNs);
    for (const gate of this.gates) {
      const weight = gate.weights[kind];
      if (weight === 0 || gate.throttle.action === 'queue') continue;
      const fitsAtNs = Math.max(gate.retryAtNs, gate.accepted.fitsAtNs(weight, nowNs));
      if (fitsAtNs <= nowNs) continue;
      if (gate.throttle.action === 'retryAfter') return this.warn(gate, fitsAtNs, sentAtNs, nowNs);
      return gate.throttle.action === 'disconnect' ? 'disconnect' : { reason: 'throttle', retryAfterNs: 0 };
    }
    for (const { weights, accepted } of this.gates) if (weights[kind] > 0) accepted.count(weights[kind], nowNs);
    return null;
  }

  private warn(gate: Gate, fitsAtNs: number, sentAtNs: number, nowNs: number): Refusal {
    const { ban } = gate.throttle;
    const isFirst = nowNs >= gate.retryAtNs;
    // What was already on its way when the last warning went out ignored nothing.
    if (isFirst || sentAtNs > gate.warnedAtNs) {
      gate.strikes = isFirst ? 0 : gate.strikes + 1;
      gate.warnedAtNs = nowNs;
    }
    gate.retryAtNs = fitsAtNs;
    if (ban === undefined || gate.strikes < ban.after) {
      return { reason: 'throttle', retryAfterNs: wholeSecondsNs(fitsAtNs - nowNs) };
    }
    this.bans++;
    this.bannedUntilNs = nowNs + ban.for;
    return this.banned(nowNs);
  }

  private banned(nowNs: number): Refusal {
    return { reason: 'banned', retryAfterNs: wholeSecondsNs(this.bannedUntilNs - nowNs) };
  }
}

/** Retry-After is given in seconds. */
function wholeSecondsNs(durationNs: number): number {
  return Math.ceil(durationNs / SECOND_NS) * SECOND_NS;
}
