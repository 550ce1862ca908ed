export interface Timed {
  readonly atNs: number;
  /** Breaks a tie. */
  readonly order: number;
}

export function isBefore(a: Timed, b: Timed): boolean {
  return a.atNs < b.atNs || (a.atNs === b.atNs && a.order < b.order);
}

/** Any number of events, earliest first. */
export class EventHeap<Event extends Timed> {
  first: Event | null = null;
  private readonly events: Event[] = [];

  push(event: Event): void {
    const { events } = this;
    let index = events.push(event) - 1;
    while (index > 0) {
      const parent = events[(index - 1) >> 1] as Event;
      if (isBefore(parent, event)) break;
      events[index] = parent;
      index = (index - 1) >> 1;
    }
    events[index] = event;
    if (index === 0) this.first = event;
  }

  removeFirst(): void {
    const { events } = this;
    const last = events.pop() as Event;
    const size = events.length;
    let index = 0;
    for (let child = 1; child < size; child = 2 * index + 1) {
      let earliest = events[child] as Event;
      if (child + 1 < size && isBefore(events[child + 1] as Event, earliest)) earliest = events[++child] as Event;
      if (!isBefore(earliest, last)) break;
      events[index] = earliest;
      index = child;
    }
    if (size > 0) events[index] = last;
    this.first = size > 0 ? (events[0] as Event) : null;
  }
}
