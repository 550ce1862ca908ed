/** One kind of event. It is made once, so that scheduling allocates no closure. */
export type Handler<Payload = undefined, Context = undefined> = (payload: Payload, context: Context) => void;

interface Entry {
  atNs: number;
  order: number;
  handler: Handler<never, never>;
  payload: unknown;
  context: unknown;
}

/** What simulated code knows of time. */
export interface Clock {
  readonly nowNs: number;
  at(atNs: number, handler: () => void): void;
  at<Payload>(atNs: number, handler: (payload: Payload) => void, payload: Payload): void;
  at<Payload, Context>(atNs: number, handler: Handler<Payload, Context>, payload: Payload, context: Context): void;
}

/** Runs events in order of time, and those at one time in the order that they were scheduled. */
export class Scheduler implements Clock {
  nowNs = 0;
  eventCount = 0;
  private readonly heap: Entry[] = [];
  private readonly spare: Entry[] = [];
  private scheduledCount = 0;

  get nextAtNs(): number {
    return this.heap.length === 0 ? Number.POSITIVE_INFINITY : (this.heap[0] as Entry).atNs;
  }

  get pendingCount(): number {
    return this.heap.length;
  }

  /** A time in the past means now. */
  at(atNs: number, handler: Handler<never, never>, payload?: unknown, context?: unknown): void {
    const { heap } = this;
    const dueNs = Math.max(atNs, this.nowNs);
    const entry = this.spare.pop() ?? { atNs: dueNs, order: 0, handler, payload, context };
    entry.atNs = dueNs;
    entry.order = this.scheduledCount++;
    entry.handler = handler;
    entry.payload = payload;
    entry.context = context;
    let index = heap.length;
    heap.push(entry);
    while (index > 0) {
      const parent = heap[(index - 1) >> 1] as Entry;
      if (parent.atNs <= dueNs) break;
      heap[index] = parent;
      index = (index - 1) >> 1;
    }
    heap[index] = entry;
  }

  /** Returns false if there was nothing to run. */
  runNext(): boolean {
    const entry = this.heap[0];
    if (entry === undefined) return false;
    this.removeFirst();
    this.nowNs = entry.atNs;
    this.eventCount++;
    const { handler, payload, context } = entry;
    this.spare.push(entry);
    handler(payload as never, context as never);
    return true;
  }

  /** Runs all that is due by then, and moves the clock there. */
  runUntil(untilNs: number): void {
    while (this.nextAtNs <= untilNs) this.runNext();
    this.nowNs = Math.max(this.nowNs, untilNs);
  }

  private removeFirst(): void {
    const { heap } = this;
    const last = heap.pop() as Entry;
    const size = heap.length;
    if (size === 0) return;
    let index = 0;
    for (let child = 1; child < size; child = 2 * index + 1) {
      let earliest = heap[child] as Entry;
      if (child + 1 < size && isBefore(heap[child + 1] as Entry, earliest)) earliest = heap[++child] as Entry;
      if (!isBefore(earliest, last)) break;
      heap[index] = earliest;
      index = child;
    }
    heap[index] = last;
  }
}

function isBefore(a: Entry, b: Entry): boolean {
  return a.atNs < b.atNs || (a.atNs === b.atNs && a.order < b.order);
}
