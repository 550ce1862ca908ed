import { kept, type LogSink, type Place } from '../read/log-message.js';
import type { CrossChecks } from './cross-checks.js';

export interface Finding extends Place {
  readonly kind: string;
  readonly message: string;
}

export interface Moment extends Place {
  readonly atNs: number;
}

export type TimedFinding = Finding & Moment;

/** The findings that one message or request shows, other than breaks. */
export type MessageFault = 'unanswered' | 'rate-limit' | 'refused-report' | 'refused-request';

export interface Break extends Finding {
  readonly kind: 'duplicate-execution' | 'cum-qty' | 'impossible-transition' | 'drop-copy';
  readonly atNs: number;
  readonly order: string;
}

export interface ReportContext extends Pick<LogSink, 'warn' | 'cannotJudge'> {
  /** The ids that are named by messages that could not be judged. */
  readonly unreadIds: ReadonlySet<string>;
  readonly crossChecks: CrossChecks;
  broke(kind: Break['kind'], order: { readonly id: string }, place: Moment, text: string): void;
}

export const LISTED_MAX = 1000;
const NOTES_APART_MAX = 20;

/** The first of many things, and how many there were. */
export class Listed<Item> {
  readonly items: Item[] = [];
  count = 0;

  add(item: Item): void {
    if (++this.count <= LISTED_MAX) this.items.push(item);
  }
}

/** One session's findings of these kinds. Each kind has its own list, so that many of one do not crowd out another. */
export class Faults {
  private readonly byKind = new Map<MessageFault, Listed<TimedFinding>>();

  get items(): TimedFinding[] {
    return [...this.byKind.values()].flatMap(({ items }) => items);
  }

  get unlistedCount(): number {
    return [...this.byKind.values()].reduce((all, { count, items }) => all + count - items.length, 0);
  }

  add(kind: MessageFault, { file, line, atNs }: Moment, text: string): void {
    const listed = this.byKind.get(kind) ?? new Listed<TimedFinding>();
    this.byKind.set(kind, listed);
    listed.add({ kind, file, line, atNs, message: kept(text) });
  }
}

/** The first of the remarks of one kind, with how many there were and the first lines that they are on. */
export interface Note extends Finding {
  count: number;
  readonly lines: number[];
}

/** Remarks that are no findings. Each kind is listed once. */
export class Notes {
  private readonly byKind = new Map<string, Note>();

  get items(): Note[] {
    return [...this.byKind.values()];
  }

  /** Remarks with different keys are listed apart, up to a limit. */
  add(kind: string, { file, line }: Place, message: string, key = kind): void {
    const listedKey = this.byKind.has(key) || this.byKind.size < NOTES_APART_MAX ? key : kind;
    let note = this.byKind.get(listedKey);
    if (note === undefined) {
      note = { kind, file, line, message: kept(message), count: 0, lines: [] };
      this.byKind.set(kept(listedKey), note);
    }
    if (++note.count <= 100 && file === note.file) note.lines.push(line);
  }
}
