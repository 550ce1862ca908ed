import type { WireId } from '../protocol/basics.js';

export interface Submission {
  readonly id: WireId;
  readonly atNs: number;
}

interface Link extends Submission {
  older: Link | undefined;
  newer: Link | undefined;
}

/** Unanswered submissions, linked oldest first so that neither an answer nor a sweep has to search. */
export class PendingAcks {
  private readonly byId = new Map<WireId, Link>();
  private first: Link | undefined;
  private last: Link | undefined;

  get oldest(): Submission | undefined {
    return this.first;
  }

  get(id: WireId): Submission | undefined {
    return this.byId.get(id);
  }

  /** An id that is already here keeps its first time. */
  add(id: WireId, atNs: number): void {
    if (this.byId.has(id)) return;
    let older = this.last;
    while (older !== undefined && older.atNs > atNs) older = older.older;
    const newer = older === undefined ? this.first : older.newer;
    const link: Link = { id, atNs, older, newer };
    this.join(older, link);
    this.join(link, newer);
    this.byId.set(id, link);
  }

  delete(id: WireId): void {
    const link = this.byId.get(id);
    if (link === undefined) return;
    this.byId.delete(id);
    this.join(link.older, link.newer);
  }

  clear(): void {
    this.byId.clear();
    this.join(undefined, undefined);
  }

  private join(older: Link | undefined, newer: Link | undefined): void {
    if (older === undefined) this.first = newer;
    else older.newer = newer;
    if (newer === undefined) this.last = older;
    else newer.older = older;
  }
}
