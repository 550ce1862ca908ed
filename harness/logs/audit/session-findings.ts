import { CappedList, type Finding, type Moment } from '../findings.js';

/** One session's findings, other than breaks. Each kind has its own list, so that one cannot crowd out another. */
export class SessionFindings {
  private readonly byKind = new Map<string, CappedList<Finding>>();

  get items(): Finding[] {
    return [...this.byKind.values()].flatMap(({ items }) => items);
  }

  get count(): number {
    return [...this.byKind.values()].reduce((all, { count }) => all + count, 0);
  }

  add(kind: string, { file, line, atNs }: Moment, message: string): void {
    const list = this.byKind.get(kind) ?? new CappedList<Finding>();
    this.byKind.set(kind, list);
    list.add({ kind, file, line, atNs, message });
  }
}
