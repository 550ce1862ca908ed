/** A disagreement with the venue. It is reported and kept; nothing is overwritten to make it go away. */
export interface Break {
  /** A `difference` from the drop copy closes when the two agree again. An `impossible` report stays open. */
  readonly kind: 'difference' | 'impossible';
  readonly message: string;
  readonly openedAtNs: number;
  closedAtNs: number | null;
}

/** A checkpoint leaves out open differences, since they are found again from the orders. */
export interface SavedBreaks {
  readonly impossibleCount: number;
  readonly breaks: readonly Break[];
}

const RECORD_MAX = 10_000;

/** The latest breaks, closed ones included, and a count of those that are open. */
export class Breaks {
  readonly record: Break[] = [];
  openDifferenceCount = 0;
  private impossibleCount = 0;

  constructor(private readonly opened: (found: Break) => void) {}

  get openCount(): number {
    return this.openDifferenceCount + this.impossibleCount;
  }

  open(kind: Break['kind'], message: string, nowNs: number): Break {
    const found: Break = { kind, message, openedAtNs: nowNs, closedAtNs: null };
    if (this.record.push(found) > 2 * RECORD_MAX) this.record.splice(0, RECORD_MAX);
    if (kind === 'difference') this.openDifferenceCount++;
    else this.impossibleCount++;
    this.opened(found);
    return found;
  }

  closeDifference(found: Break, nowNs: number): void {
    found.closedAtNs = nowNs;
    this.openDifferenceCount--;
  }

  save(): SavedBreaks {
    const breaks = this.record.filter((found) => found.kind === 'impossible' || found.closedAtNs !== null);
    return { impossibleCount: this.impossibleCount, breaks };
  }

  load(saved: SavedBreaks): void {
    this.impossibleCount = saved.impossibleCount;
    for (const found of saved.breaks) this.record.push(found);
  }
}
