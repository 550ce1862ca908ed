import { InputError } from '../../scenario/problem.js';
import { kept, type LogMessage, type LogSink, type Place } from '../read/log-message.js';
import { type FileCounts, readLogs } from '../read/read-log.js';
import { LogClock } from '../read/time.js';
import { checkCumQty } from './cum-qty.js';
import { markCopies } from './drop-copy.js';
import { type Break, Listed, Warnings } from './findings.js';
import { LoggedOrder } from './logged-order.js';
import type { BookContext } from './order-book.js';
import { Session } from './session.js';

const SESSIONS_MAX = 10_000;

/** All that a set of logs says. Its memory follows their orders and executions, not their length. */
export class LogLedger implements LogSink, BookContext {
  readonly files: FileCounts[] = [];
  readonly breaks = new Listed<Break>();
  readonly warnings = new Warnings();
  readonly warn = this.warnings.add;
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
    for (const { file } of empty) this.warn('no-messages', { file, line: 1 }, 'this file has no whole message');
    const { orders } = this;
    for (const order of orders) checkCumQty(order, this);
    nameContracts(orders);
    markCopies(this);
    return this;
  }

  message(message: LogMessage): void {
    this.sessionOf(message)?.accept(message);
  }

  open(message: LogMessage): LoggedOrder {
    const order = new LoggedOrder(this.orderCount++, message);
    if (this.wantsHistory?.(order.index)) order.history = [];
    return order;
  }

  broke(
    kind: Break['kind'],
    order: { id: string },
    { file, line, atNs }: Place & { atNs: number },
    text: string,
  ): void {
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
