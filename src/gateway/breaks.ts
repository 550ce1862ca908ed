/** A disagreement with the venue. It is reported and kept; nothing is overwritten to make it go away. */
export interface Break {
  /** A `difference` from the drop copy closes when the two agree again. An `impossible` report stays open. */
  readonly kind: 'difference' | 'impossible';
  readonly message: string;
  readonly openedAtNs: number;
  closedAtNs: number | null;
}

const RECORD_MAX = 10_000;

/** The latest breaks, closed ones included, and a count of those that are open. */
export class Breaks {
  readonly record: Break[] = [];
  openCount = 0;

  constructor(private readonly opened: (found: Break) => void) {}

  open(kind: Break['kind'], message: string, nowNs: number): Break {
    const found: Break = { kind, message, openedAtNs: nowNs, closedAtNs: null };
    if (this.record.push(found) > 2 * RECORD_MAX) this.record.splice(0, RECORD_MAX);
    this.openCount++;
    this.opened(found);
    return found;
  }

  close(found: Break, nowNs: number): void {
    found.closedAtNs = nowNs;
    this.openCount--;
  }
}
