// A small order router that knows nothing of gatesim: limit and market orders, cancels and a kill switch.
// It keeps every order of the day in memory, and does not amend orders, handle busts or survive a restart.
// Times are nanoseconds.

export type Way = 'buy' | 'sell';
export type Denial = 'halted' | 'duplicate' | 'badSize' | 'notReady' | 'overLimit' | 'tooFast';

export interface Terms {
  symbol: string;
  way: Way;
  size: number;
  limit: number | null;
  lifetime: 'day' | 'gtc' | 'ioc';
}

/** The exchange's word on an order. Of two, the higher version is the later, whichever came first. */
export interface Snapshot {
  version: number;
  exchangeRef: string | number | null;
  phase: 'open' | 'filled' | 'cancelled' | 'rejected';
  done: number;
  left: number;
}

export interface Ticket extends Terms, Snapshot {
  name: string | number;
  ref: number;
  isPulled: boolean;
  /** An outage may have hidden its reports. Only an enquiry numbered above this clears the doubt. */
  doubtedAfter: number | null;
  /** When each message about it is next due. */
  due: Record<Chore, number>;
  /** An enquiry any sooner could overtake the order, or be answered from before an outage. */
  enquireFrom: number;
  retryWait: number;
}

export type Chore = 'place' | 'pull' | 'enquire';

export interface Exchange {
  place(ticket: Ticket): void;
  pull(ticket: Ticket): void;
  enquire(ticket: Ticket, serial: number): void;
  wakeAt(time: number): void;
}

export interface Pace {
  /** The earliest time at which such a message may go. */
  freeAt(chore: Chore): number;
  spend(chore: Chore, now: number): void;
}

export interface Config {
  limits: Record<Way, number>;
  maxOrderSize: number;
  /** How long an order can take to arrive, and how old an answer can be; `null` if there are no enquiries. */
  enquiries: { travel: number; lag: number } | null;
  /** How often to ask after each working order, where a report can vanish without trace. */
  pollEvery: number;
  pullsByExchangeRef: boolean;
}

const NEVER = Number.POSITIVE_INFINITY;
const SECOND = 1e9;
const CHORES: Chore[] = ['pull', 'enquire', 'place'];

export class Router {
  readonly tickets = new Map<string | number, Ticket>();
  private readonly working = new Map<number, Ticket>();
  private readonly positions = new Map<string, number>();
  private readonly exchange: Exchange;
  private readonly pace: Pace;
  private readonly config: Config;
  private link: 'down' | 'catchingUp' | 'ready' = 'ready';
  private isHalted = false;
  private serial = 0;
  private alarm = NEVER;

  constructor(exchange: Exchange, pace: Pace, config: Config) {
    this.exchange = exchange;
    this.pace = pace;
    this.config = config;
  }

  position(symbol: string): number {
    return this.positions.get(symbol) ?? 0;
  }

  /** The position that way if every working order fills. One that is being pulled can still fill. */
  worstCase(symbol: string, way: Way): number {
    let size = way === 'buy' ? this.position(symbol) : -this.position(symbol);
    for (const ticket of this.working.values()) {
      if (ticket.symbol === symbol && ticket.way === way) size += ticket.left;
    }
    return size;
  }

  place(name: string | number, terms: Terms, now: number): Denial | null {
    const { limits, maxOrderSize, enquiries } = this.config;
    this.work(now);
    if (this.isHalted) return 'halted';
    if (this.tickets.has(name)) return 'duplicate';
    if (!Number.isInteger(terms.size) || terms.size < 1 || terms.size > maxOrderSize) return 'badSize';
    if (this.link !== 'ready' || [...this.working.values()].some((each) => each.doubtedAfter !== null))
      return 'notReady';
    if (this.worstCase(terms.symbol, terms.way) + terms.size > limits[terms.way]) return 'overLimit';
    if (this.pace.freeAt('place') > now || (this.nextChore()?.at ?? NEVER) <= now) return 'tooFast';
    const enquireFrom = enquiries === null ? NEVER : now + enquiries.travel + enquiries.lag + 1;
    const ticket: Ticket = {
      ...terms,
      ...{ version: 0, exchangeRef: null, phase: 'open', done: 0, left: terms.size },
      ...{ name, ref: ++this.serial, isPulled: false, doubtedAfter: null, enquireFrom, retryWait: SECOND },
      due: { place: NEVER, pull: NEVER, enquire: enquireFrom },
    };
    this.tickets.set(name, ticket);
    this.working.set(ticket.ref, ticket);
    this.pace.spend('place', now);
    this.exchange.place(ticket);
    return null;
  }

  /** From here on the router repeats the cancel until the exchange has closed the order. */
  pull(ticket: Ticket, now: number): void {
    if (!ticket.isPulled) ticket.due.pull = now;
    ticket.isPulled = true;
  }

  pullAll(isCovered: (ticket: Ticket) => boolean, now: number): void {
    for (const ticket of this.working.values()) if (isCovered(ticket)) this.pull(ticket, now);
  }

  halt(now: number): void {
    this.isHalted = true;
    this.pullAll(() => true, now);
  }

  /** Booking from totals makes a repeated or overtaken report harmless. */
  update(ref: number, snapshot: Snapshot): void {
    const ticket = this.working.get(ref);
    if (ticket === undefined || snapshot.version <= ticket.version) return;
    const bought = (snapshot.done - ticket.done) * (ticket.way === 'buy' ? 1 : -1);
    this.positions.set(ticket.symbol, this.position(ticket.symbol) + bought);
    Object.assign(ticket, snapshot);
    if (ticket.phase !== 'open') this.working.delete(ref);
  }

  /** The exchange has refused the order, or has never heard of it though it can no longer be on its way. */
  neverWorked(ref: number): void {
    this.update(ref, { version: 1, exchangeRef: null, phase: 'rejected', done: 0, left: 0 });
  }

  answered(ref: number, serial: number): void {
    const ticket = this.working.get(ref);
    if (ticket !== undefined && serial > (ticket.doubtedAfter ?? NEVER)) ticket.doubtedAfter = null;
  }

  interrupted(link: 'down' | 'catchingUp'): void {
    this.link = link;
  }

  resumed(mayHaveMissed: boolean, now: number): void {
    const { enquiries } = this.config;
    this.link = 'ready';
    for (const ticket of this.working.values()) {
      if (enquiries === null && ticket.version === 0) {
        // With nobody to ask, the way to be sure of an unanswered order is to send it again and pull it.
        ticket.due.place = now;
      } else if (enquiries !== null && mayHaveMissed) {
        ticket.doubtedAfter = this.serial;
        ticket.enquireFrom = Math.max(ticket.enquireFrom, now + enquiries.lag);
        ticket.due.enquire = ticket.enquireFrom;
      }
    }
  }

  /** Sends what is due, oldest first so that nothing starves. Call it after every event, and when woken. */
  work(now: number): void {
    if (this.alarm <= now) this.alarm = NEVER;
    for (let next = this.nextChore(); next !== null; next = this.nextChore()) {
      const at = Math.max(next.at, this.pace.freeAt(next.chore));
      if (at > now) {
        if (at < this.alarm) this.exchange.wakeAt(at);
        this.alarm = Math.min(this.alarm, at);
        return;
      }
      this.pace.spend(next.chore, now);
      this.perform(next.ticket, next.chore, now);
    }
  }

  private perform(ticket: Ticket, chore: Chore, now: number): void {
    ticket.due[chore] = chore === 'place' ? NEVER : now + ticket.retryWait;
    ticket.retryWait = Math.min(2 * ticket.retryWait, 8 * SECOND);
    if (chore === 'place') this.pull(ticket, now);
    // If the cancel's answer is lost, an enquiry will tell. It need not wait for the next poll.
    if (chore === 'pull')
      ticket.due.enquire = Math.max(ticket.enquireFrom, Math.min(ticket.due.enquire, ticket.due.pull));
    if (chore === 'enquire') this.exchange.enquire(ticket, ++this.serial);
    else this.exchange[chore](ticket);
  }

  private nextChore(): { ticket: Ticket; chore: Chore; at: number } | null {
    let next = null;
    for (const ticket of this.link === 'down' ? [] : this.working.values()) {
      for (const chore of CHORES) {
        const at = this.dueAt(ticket, chore);
        if (at < (next?.at ?? NEVER)) next = { ticket, chore, at };
      }
    }
    return next;
  }

  private dueAt(ticket: Ticket, chore: Chore): number {
    const isAnswered = ticket.version > 0;
    if (chore === 'place') return isAnswered ? NEVER : ticket.due.place;
    if (chore === 'pull') return this.config.pullsByExchangeRef && !isAnswered ? NEVER : ticket.due.pull;
    const isAtRest = isAnswered && !ticket.isPulled && ticket.doubtedAfter === null;
    return ticket.due.enquire + (isAtRest ? this.config.pollEvery : 0);
  }
}
