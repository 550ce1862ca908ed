// A small order router that knows nothing of gatesim: limit and market orders, cancels and a kill switch.
// It keeps every order of the day in memory, and does not amend orders, handle busts or survive a restart.
// Times are nanoseconds.

export type Side = 'buy' | 'sell';
export type Answer = 'sent' | 'killed' | 'state' | 'invalid' | 'offline' | 'exposure' | 'throttle';

export interface Terms {
  symbol: string;
  side: Side;
  qty: number;
  price: number | null;
  tif: 'day' | 'gtc' | 'ioc';
}

/** The exchange's view of an order. Of two, the higher revision is the later, whichever came first. */
export interface Snapshot {
  revision: number;
  venueId: string | number | null;
  status: 'open' | 'filled' | 'cancelled' | 'rejected';
  cumQty: number;
  openQty: number;
}

export interface Ticket extends Terms, Snapshot {
  order: string | number;
  id: number;
  isCancelling: boolean;
  /** Set if an outage may have hidden its reports. The answer to a query numbered above this clears it. */
  staleUntilQuery: number | null;
  /** When each message about it is next due. */
  due: Record<Kind, number>;
  /** A query any sooner could overtake the order, or be answered from before an outage. */
  queryFrom: number;
  retryWait: number;
}

export type Kind = 'new' | 'cancel' | 'queryStatus';

export interface Exchange {
  place(ticket: Ticket): void;
  cancel(ticket: Ticket): void;
  queryStatus(ticket: Ticket, serial: number): void;
  wakeAt(time: number): void;
}

export interface Pace {
  /** The earliest time at which such a message may go. */
  freeAt(kind: Kind): number;
  spend(kind: Kind, now: number): void;
}

export interface Config {
  /** The largest position on each side, the largest order, and the lot and tick, all in that symbol's scale. */
  limitsOf(symbol: string): Record<Side | 'order' | 'lot' | 'tick', number>;
  /** How long an order can take to arrive, and how old an answer can be; `null` if there are no queries. */
  queries: { requestTtlNs: number; lagNs: number } | null;
  /** How often to ask after each working order, where a report can vanish without trace. */
  pollEvery: number;
  cancelsByVenueId: boolean;
}

const NEVER = Number.POSITIVE_INFINITY;
const SECOND = 1e9;
const KINDS: Kind[] = ['cancel', 'queryStatus', 'new'];

export class Router {
  private readonly tickets = new Map<string | number, Ticket>();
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

  /** The position that way if every working order fills. One that is being cancelled can still fill. */
  worstCase(symbol: string, side: Side): number {
    let qty = side === 'buy' ? this.position(symbol) : -this.position(symbol);
    for (const ticket of this.working.values()) {
      if (ticket.symbol === symbol && ticket.side === side) qty += ticket.openQty;
    }
    return qty;
  }

  stateOf(order: string | number) {
    const ticket = this.tickets.get(order);
    if (ticket?.status !== 'open') return ticket?.status;
    if (ticket.isCancelling) return 'pendingCancel';
    return ticket.revision === 0 ? 'pendingNew' : ticket.cumQty > 0 ? 'partial' : 'live';
  }

  place(order: string | number, terms: Terms, now: number): Answer {
    const { symbol, side, qty, price, tif } = terms;
    const { queries } = this.config;
    const limits = this.config.limitsOf(symbol);
    this.work(now);
    if (this.isHalted) return 'killed';
    if (this.tickets.has(order)) return 'state';
    if (qty < 1 || qty > limits.order || qty % limits.lot !== 0 || (price ?? 0) % limits.tick !== 0) return 'invalid';
    if (this.link !== 'ready' || [...this.working.values()].some((each) => each.staleUntilQuery !== null))
      return 'offline';
    if (this.worstCase(symbol, side) + qty > limits[side]) return 'exposure';
    if (this.pace.freeAt('new') > now || (this.nextDue()?.at ?? NEVER) <= now) return 'throttle';
    const queryFrom = queries === null ? NEVER : now + queries.requestTtlNs + queries.lagNs + 1;
    const ticket: Ticket = {
      order,
      id: ++this.serial,
      symbol,
      side,
      qty,
      price,
      tif,
      revision: 0,
      venueId: null,
      status: 'open',
      cumQty: 0,
      openQty: qty,
      isCancelling: false,
      staleUntilQuery: null,
      queryFrom,
      retryWait: SECOND,
      due: { new: NEVER, cancel: NEVER, queryStatus: queryFrom },
    };
    this.tickets.set(order, ticket);
    this.working.set(ticket.id, ticket);
    this.pace.spend('new', now);
    this.exchange.place(ticket);
    return 'sent';
  }

  cancel(order: string | number, now: number): Answer {
    const ticket = this.tickets.get(order);
    if (ticket?.status !== 'open') return 'state';
    this.startCancel(ticket, now);
    return 'sent';
  }

  cancelAll({ symbol, side }: Partial<Terms>, now: number): Answer {
    for (const ticket of this.working.values()) {
      if ((symbol ?? ticket.symbol) === ticket.symbol && (side ?? ticket.side) === ticket.side)
        this.startCancel(ticket, now);
    }
    return 'sent';
  }

  halt(now: number): Answer {
    this.isHalted = true;
    return this.cancelAll({}, now);
  }

  /** Booking from totals makes a repeated or overtaken report harmless. */
  update(id: number, { revision, venueId, status, cumQty, openQty }: Snapshot): void {
    const ticket = this.working.get(id);
    if (ticket === undefined || revision <= ticket.revision) return;
    const bought = (cumQty - ticket.cumQty) * (ticket.side === 'buy' ? 1 : -1);
    this.positions.set(ticket.symbol, this.position(ticket.symbol) + bought);
    Object.assign(ticket, { revision, venueId, status, cumQty, openQty });
    if (ticket.status !== 'open') this.working.delete(id);
  }

  /** The exchange has refused the order, or has never heard of it though it can no longer be on its way. */
  neverWorked(id: number): void {
    this.update(id, { revision: 1, venueId: null, status: 'rejected', cumQty: 0, openQty: 0 });
  }

  /** The answer to a query: the order, or `null` if the exchange does not know it. */
  answered(id: number, serial: number, snapshot: Snapshot | null): void {
    if (snapshot === null) this.neverWorked(id);
    else this.update(id, snapshot);
    const ticket = this.working.get(id);
    if (ticket !== undefined && serial > (ticket.staleUntilQuery ?? NEVER)) ticket.staleUntilQuery = null;
  }

  interrupted(link: 'down' | 'catchingUp'): void {
    this.link = link;
  }

  resumed(mayHaveMissed: boolean, now: number): void {
    const { queries } = this.config;
    this.link = 'ready';
    for (const ticket of this.working.values()) {
      if (queries === null && ticket.revision === 0) {
        // This exchange has no queries, so an unanswered order is sent again and cancelled, to be sure of its state.
        ticket.due.new = now;
      } else if (queries !== null && mayHaveMissed) {
        ticket.staleUntilQuery = this.serial;
        ticket.queryFrom = Math.max(ticket.queryFrom, now + queries.lagNs);
        ticket.due.queryStatus = ticket.queryFrom;
      }
    }
  }

  /** Sends what is due, oldest first so that nothing starves. Call it after every event, and when woken. */
  work(now: number): void {
    if (this.alarm <= now) this.alarm = NEVER;
    for (let next = this.nextDue(); next !== null; next = this.nextDue()) {
      const at = Math.max(next.at, this.pace.freeAt(next.kind));
      if (at > now) {
        if (at < this.alarm) this.exchange.wakeAt(at);
        this.alarm = Math.min(this.alarm, at);
        return;
      }
      this.pace.spend(next.kind, now);
      this.send(next.ticket, next.kind, now);
    }
  }

  /** From here on the router repeats the cancel until the exchange has closed the order. */
  private startCancel(ticket: Ticket, now: number): void {
    if (!ticket.isCancelling) ticket.due.cancel = now;
    ticket.isCancelling = true;
  }

  private send(ticket: Ticket, kind: Kind, now: number): void {
    ticket.due[kind] = kind === 'new' ? NEVER : now + ticket.retryWait;
    ticket.retryWait = Math.min(2 * ticket.retryWait, 8 * SECOND);
    if (kind === 'new') this.startCancel(ticket, now);
    // A query follows the cancel in case its answer is lost, and does not wait for the next poll.
    if (kind === 'cancel')
      ticket.due.queryStatus = Math.max(ticket.queryFrom, Math.min(ticket.due.queryStatus, ticket.due.cancel));
    if (kind === 'queryStatus') this.exchange.queryStatus(ticket, ++this.serial);
    else if (kind === 'cancel') this.exchange.cancel(ticket);
    else this.exchange.place(ticket);
  }

  private nextDue(): { ticket: Ticket; kind: Kind; at: number } | null {
    let next = null;
    for (const ticket of this.link === 'down' ? [] : this.working.values()) {
      for (const kind of KINDS) {
        const at = this.dueAt(ticket, kind);
        if (at < (next?.at ?? NEVER)) next = { ticket, kind, at };
      }
    }
    return next;
  }

  private dueAt(ticket: Ticket, kind: Kind): number {
    const isAnswered = ticket.revision > 0;
    if (kind === 'new') return isAnswered ? NEVER : ticket.due.new;
    if (kind === 'cancel') return this.config.cancelsByVenueId && !isAnswered ? NEVER : ticket.due.cancel;
    const needsOnlyPolling = isAnswered && !ticket.isCancelling && ticket.staleUntilQuery === null;
    return ticket.due.queryStatus + (needsOnlyPolling ? this.config.pollEvery : 0);
  }
}
