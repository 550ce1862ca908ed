import { type Arrival, DEFAULT_BUFFER_MAX, type SequenceRange, SequenceTracker } from '../session/sequence-tracker.js';
import { checkSequenced, checkWhole, MOLD_END_OF_SESSION, type Sequenced } from './audit-input.js';

/** Each counts messages, so one packet can add several. */
export interface InboundCounts extends Record<Arrival, number> {
  /** Gap fills and sequence resets that pointed backwards, and so moved nothing. */
  refusedResets: number;
  /** Numbers that were still missing when a reset passed over them. */
  lostToResets: number;
}

const LEAST_SEVERE_FIRST: readonly Arrival[] = ['duplicate', 'inOrder', 'ahead', 'overflow', 'regression'];

function noCounts(): InboundCounts {
  return { inOrder: 0, ahead: 0, duplicate: 0, regression: 0, overflow: 0, refusedResets: 0, lostToResets: 0 };
}

/** Follows one session's inbound numbers in arrival order. Its memory is bounded by `bufferMax`. */
export class InboundWalk {
  /** For each buffered message it holds the next number, which after a gap fill is more than one ahead. */
  private readonly tracker: SequenceTracker<number>;
  private counts = noCounts();
  private overflowed = false;
  private ended = false;

  constructor(firstSeq = 1, bufferMax = DEFAULT_BUFFER_MAX) {
    checkWhole('firstSeq', firstSeq, 1);
    checkWhole('bufferMax', bufferMax, 1);
    this.tracker = new SequenceTracker(firstSeq, bufferMax);
  }

  get expectedSeq(): number {
    return this.tracker.expectedSeq;
  }

  get hasGap(): boolean {
    return this.tracker.hasGap;
  }

  /** True from the first dropped message until nothing is missing. */
  get hasOverflow(): boolean {
    return this.overflowed;
  }

  /** Whether a MoldUDP64 end-of-session packet has come. */
  get hasEnded(): boolean {
    return this.ended;
  }

  /** The runs still missing, lowest first. */
  gaps(): SequenceRange[] {
    return this.tracker.gaps((seqAfter) => seqAfter);
  }

  /** The counts since the last call. */
  takeCounts(): InboundCounts {
    const { counts } = this;
    this.counts = noCounts();
    return counts;
  }

  /** Takes the next arrival. For a packet, the answer is the most severe among its messages. */
  accept(message: Sequenced): Arrival {
    checkSequenced(message);
    const arrival = this.apply(message);
    this.overflowed &&= this.hasGap;
    return arrival;
  }

  /** The session layer has signalled a new numbering. */
  reset(nextSeq = 1): void {
    checkWhole('nextSeq', nextSeq, 1);
    for (const { fromSeq, toSeq } of this.gaps()) this.counts.lostToResets += toSeq - fromSeq + 1;
    this.tracker.reset(nextSeq);
    this.overflowed = false;
    this.ended = false;
  }

  private apply(message: Sequenced): Arrival {
    const { seq, possDup } = message;
    switch (message.kind) {
      case 'moldPacket':
        // MoldUDP64 has no duplicate flag, and its retransmissions overlap as a matter of course.
        return this.acceptPacket(seq, message.count, possDup ?? true);
      case 'sequenceReset':
        return this.jumpTo(message.newSeq);
      case 'gapFill':
        if (message.newSeq <= seq) this.counts.refusedResets++;
        return this.acceptOne(seq, possDup, Math.max(message.newSeq, seq + 1));
      case 'restart':
        this.reset(seq);
        return this.acceptOne(seq, possDup);
      default:
        return this.acceptOne(seq, possDup);
    }
  }

  private acceptOne(seq: number, possDup = false, seqAfter = seq + 1): Arrival {
    const arrival = this.tracker.accept(seq, possDup, seqAfter);
    this.counts[arrival]++;
    if (arrival === 'inOrder') this.advanceTo(seqAfter);
    if (arrival === 'overflow') {
      this.overflowed = true;
      // The dropped message is recorded as missing, so that its gap remains after the buffer has drained.
      this.tracker.announce(seq + 1);
    }
    return arrival;
  }

  private acceptPacket(seq: number, count: number, possDup: boolean): Arrival {
    if (count === 0 || count === MOLD_END_OF_SESSION) {
      this.ended ||= count === MOLD_END_OF_SESSION;
      this.tracker.announce(seq);
      if (seq < this.expectedSeq) return 'duplicate';
      return seq > this.expectedSeq ? 'ahead' : 'inOrder';
    }
    const firstMissingSeq = this.expectedSeq;
    let worst: Arrival = 'duplicate';
    for (let each = seq; each < seq + count; each++) {
      // A packet's first messages can release buffered copies of its later ones, which is no regression.
      const arrival = this.acceptOne(each, possDup || each >= firstMissingSeq);
      if (LEAST_SEVERE_FIRST.indexOf(arrival) > LEAST_SEVERE_FIRST.indexOf(worst)) worst = arrival;
    }
    return worst;
  }

  private jumpTo(newSeq: number): Arrival {
    if (newSeq < this.expectedSeq) {
      this.counts.refusedResets++;
      return 'duplicate';
    }
    const jumped = newSeq - this.expectedSeq;
    const passed = this.tracker.skipTo(newSeq);
    this.counts.lostToResets += jumped - passed.length;
    this.advanceTo(furthest(passed, newSeq));
    return 'inOrder';
  }

  /** Moves to `seq`, then on through whatever waited there or before it. */
  private advanceTo(seq: number): void {
    let target: number | undefined = seq;
    while (target !== undefined) {
      target = target > this.expectedSeq ? furthest(this.tracker.skipTo(target), target) : this.tracker.release();
    }
  }
}

function furthest(seqs: readonly number[], least: number): number {
  return seqs.reduce((most, seq) => Math.max(most, seq), least);
}
