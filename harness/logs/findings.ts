export interface Place {
  readonly file: string;
  readonly line: number;
}

export interface Moment extends Place {
  readonly atNs: number;
}

/** Something in a log that fails the audit. */
export interface Finding extends Moment {
  readonly kind: string;
  readonly message: string;
}

/** A finding about one order's fills or state. */
export interface Break extends Finding {
  readonly kind: 'duplicate-execution' | 'cum-qty' | 'impossible-transition' | 'drop-copy';
  readonly order: string;
}

/** The first warning or unjudged message of one kind, with how many there were and the first lines that have them. */
export interface Note extends Omit<Finding, 'atNs'> {
  count: number;
  readonly lines: number[];
}

export const LISTED_MAX = 1000;
const NOTES_APART_MAX = 20;
const UNREAD_IDS_MAX = 1_000_000;
const DEFERRED_MAX = 20_000;

/** Keeps the first 1,000 items, and counts them all. */
export class CappedList<Item> {
  readonly items: Item[] = [];
  count = 0;

  add(item: Item): void {
    if (++this.count <= LISTED_MAX) this.items.push(item);
  }
}

/** Collects what the readers and the checks have to say about a set of logs. */
export class Findings {
  readonly breaks = new CappedList<Break>();
  readonly warnings = new Map<string, Note>();
  readonly unjudged = new Map<string, Note>();
  /** The order ids in the messages that could not be judged. */
  readonly unreadIds = new Set<string>();
  private readonly deferred: { readonly holds: () => boolean; readonly fail: () => void }[] = [];

  addBreak(kind: Break['kind'], order: { readonly id: string }, { file, line, atNs }: Moment, message: string): void {
    this.breaks.add({ kind, file, line, atNs, order: order.id, message });
  }

  /** For what is worth knowing, and cannot hide order traffic. */
  warn(kind: string, place: Place, text: string): void {
    addNote(this.warnings, kind, kind, place, text);
  }

  /** For order traffic that is left out or cannot be checked, which keeps the audit from passing. `id` is its order. */
  cannotJudge(kind: string, place: Place, text: string, id = ''): void {
    // Each unknown word gets its own note, so that one audit shows all that must be renamed.
    const isApart = /^(unknown-(type|value)|unread-column)$/.test(kind);
    const hasRoom = this.unjudged.has(text) || this.unjudged.size < NOTES_APART_MAX;
    addNote(this.unjudged, isApart && hasRoom ? text : kind, kind, place, text);
    if (id !== '' && this.unreadIds.size < UNREAD_IDS_MAX) this.unreadIds.add(id);
  }

  /** Defers a check that a later message may still satisfy, until the log ends or many more checks are waiting. */
  checkLater(holds: () => boolean, fail: () => void): void {
    if (!holds() && this.deferred.push({ holds, fail }) > DEFERRED_MAX) this.runDeferred(DEFERRED_MAX / 2);
  }

  runDeferred(count = this.deferred.length): void {
    for (const { holds, fail } of this.deferred.splice(0, count)) if (!holds()) fail();
  }
}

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

function addNote(notes: Map<string, Note>, key: string, kind: string, { file, line }: Place, message: string): void {
  const note: Note = notes.get(key) ?? { kind, file, line, message, count: 0, lines: [] };
  notes.set(key, note);
  if (++note.count <= 100 && file === note.file) note.lines.push(line);
}

/** Writes a place as it is read from `from`: `line 12` within the same file, and else `other.log:12`. */
export function describePlace({ file, line }: Place, from?: Place): string {
  return file === from?.file ? `line ${line}` : `${file}:${line}`;
}
