import { InputError } from '../../formats/input-error.js';
import { LogClock } from '../../formats/time.js';
import { CUT_SHORT, kept, type LogMessage, type LogSink, type Place } from '../read/log-message.js';
import { type FileCounts, readLogs } from '../read/read-log.js';
import { CrossChecks } from './cross-checks.js';
import { checkCumQty } from './cum-qty.js';
import { markCopies } from './drop-copy.js';
import { type Break, Listed, type Moment, Notes } from './findings.js';
import { LoggedOrder } from './logged-order.js';
import type { BookContext } from './order-book.js';
import { Session } from './session.js';

const SESSIONS_MAX = 10_000;
const UNREAD_IDS_MAX = 1_000_000;

/** All that a set of logs says. Its memory follows their orders and executions, not their length. */
export class LogLedger implements LogSink, BookContext {
  readonly files: FileCounts[] = [];
  readonly breaks = new Listed<Break>();
  readonly warnings = new Notes();
  /** Order traffic that was left out or could not be checked. Any of it keeps the audit from passing. */
  readonly unjudged = new Notes();
  readonly unreadIds = new Set<string>();
  readonly crossChecks = new CrossChecks();
  readonly keepsHistory: boolean;
  orderCount = 0;
  private readonly byParties = new Map<string, Session>();
  private last: Session | undefined;

  /** `wantsHistory` picks, by their index, the orders whose every message is kept. */
  constructor(
    readonly clock = new LogClock(),
    private readonly wantsHistory?: (index: number) => boolean,
  ) {
    this.keepsHistory = wantsHistory !== undefined;
  }

  get sessions(): Session[] {
    return [...this.byParties.values()];
  }

  get orders(): LoggedOrder[] {
    return ([] as LoggedOrder[]).concat(...this.sessions.map(({ book }) => book.orders));
  }

  async read(files: readonly string[]): Promise<this> {
    this.files.push(...(await readLogs([...new Set(files)], this.clock, this)));
    const empty = this.files.filter(({ messages }) => messages === 0);
    if (empty.length === this.files.length) {
      const formats = 'FIX, a gatesim journal, or CSV or JSON Lines with time, type and id';
      throw new InputError(`${files.join(', ')}: no whole message found; give ${formats}`);
    }
    for (const { file, lines } of empty) {
      const place = { file, line: 1 };
      if (lines.read === 0) this.warn('no-messages', place, 'this file is empty');
      else
        this.cannotJudge('no-messages', place, 'nothing in this file could be read; leave it out if it has no orders');
    }
    const endsNs = new Map(this.files.map(({ file, endNs }) => [file, endNs]));
    for (const session of this.sessions) session.end(endsNs);
    this.crossChecks.settle();
    const { orders } = this;
    for (const order of orders) checkCumQty(order, this);
    nameContracts(orders);
    markCopies(this);
    return this;
  }

  message(message: LogMessage): void {
    const session = this.sessionOf(message);
    if (session !== undefined) session.accept(message);
    else if (message.mayBeOrderTraffic) this.cannotJudge('cut-short', message, CUT_SHORT, message.id);
  }

  readonly warn = (kind: string, place: Place, text: string): void => this.warnings.add(kind, place, text);

  readonly cannotJudge = (kind: string, place: Place, text: string, id = ''): void => {
    // Each unknown word is listed, so that one pass shows all that must be renamed.
    this.unjudged.add(kind, place, text, /^(unknown-(type|value)|unread-column)$/.test(kind) ? text : kind);
    if (id !== '' && this.unreadIds.size < UNREAD_IDS_MAX) this.unreadIds.add(kept(id));
  };

  readonly strayRow = (place: Place, ids: readonly string[]): void => {
    const keptIds = ids.map(kept);
    this.crossChecks.add(
      () => this.sessions.some(({ book }) => keptIds.some((id) => book.named(id) !== undefined)),
      () =>
        this.cannotJudge(
          'mixed-formats',
          place,
          'a row names an order that no FIX message does, and is left out; give rows in a file of their own',
        ),
    );
  };

  open(message: LogMessage): LoggedOrder {
    const order = new LoggedOrder(this.orderCount++, message);
    if (this.wantsHistory?.(order.index)) order.history = [];
    return order;
  }

  broke(kind: Break['kind'], order: { id: string }, { file, line, atNs }: Moment, text: string): void {
    this.breaks.add({ kind, file, line, atNs, order: order.id, message: kept(text) });
  }

  private sessionOf(message: LogMessage): Session | undefined {
    const { sender, target, session: label, version } = message;
    if (this.last?.label === label && this.last.version === version) {
      const [{ name: first }, { name: second }] = this.last.senders;
      if ((sender === first && target === second) || (sender === second && target === first)) return this.last;
    }
    const key = `${sender < target ? `${sender}\n${target}` : `${target}\n${sender}`}\n${label}\n${version}`;
    this.last = this.byParties.get(key);
    if (this.last !== undefined || message.kind === 'cutShort') return this.last;
    if (this.byParties.size === SESSIONS_MAX)
      throw new InputError(`${message.file}:${message.line}: more sessions than the limit of ${SESSIONS_MAX}`);
    this.last = new Session(message, this);
    this.byParties.set(kept(key), this.last);
    return this.last;
  }
}

/** Where one symbol has traded as several futures or options, each gets its own name, so that they are not netted. */
function nameContracts(orders: readonly LoggedOrder[]): void {
  if (orders.every(({ contract }) => contract === '')) return;
  const firstContracts = new Map<string, string>();
  const shared = new Set<string>();
  for (const { symbol, contract, executions } of orders) {
    if (executions === undefined) continue;
    if (!firstContracts.has(symbol)) firstContracts.set(symbol, contract);
    else if (firstContracts.get(symbol) !== contract) shared.add(symbol);
  }
  for (const order of orders)
    if (order.contract !== '' && shared.has(order.symbol)) order.symbol += ` ${order.contract}`;
}
