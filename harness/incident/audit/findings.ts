import { kept, type Place } from '../read/log-message.js';

export interface Finding extends Place {
  readonly kind: string;
  readonly message: string;
}

export interface Break extends Finding {
  readonly kind: 'duplicate-execution' | 'cum-qty' | 'impossible-transition' | 'drop-copy';
  readonly atNs: number;
  readonly order: string;
}

export interface ReportContext {
  warn(kind: string, place: Place, text: string): void;
  broke(
    kind: Break['kind'],
    order: { readonly id: string },
    place: Place & { readonly atNs: number },
    text: string,
  ): void;
}

export const LISTED_MAX = 1000;

/** The first of many things, and how many there were. */
export class Listed<Item> {
  readonly items: Item[] = [];
  count = 0;

  add(item: Item): void {
    if (++this.count <= LISTED_MAX) this.items.push(item);
  }
}

/** What is worth knowing and is no fault of the session's. Each kind is listed once, with its first lines. */
export class Warnings {
  private readonly byKind = new Map<string, Finding & { count: number; lines: number[] }>();

  get items(): (Finding & { count: number; lines: number[] })[] {
    return [...this.byKind.values()];
  }

  readonly add = (kind: string, { file, line }: Place, message: string): void => {
    const warning = this.byKind.get(kind) ?? { kind, file, line, message: kept(message), count: 0, lines: [] };
    this.byKind.set(kind, warning);
    if (++warning.count <= 100 && file === warning.file) warning.lines.push(line);
  };
}
