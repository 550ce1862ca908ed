import { InputError } from '../../scenario/problem.js';
import { formatDecimal } from '../read/decimal.js';
import { kept, type LogMessage, type LogSink, type Place } from '../read/log-message.js';
import { type FileCounts, oldestFirst, readLog } from '../read/read-log.js';
import { LogClock } from '../read/time.js';
import { type Break, Listed, Warnings } from './findings.js';
import { LoggedOrder } from './logged-order.js';
import type { BookContext } from './order-book.js';
import { Session } from './session.js';

export const SESSIONS_MAX = 10_000;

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
    for (const file of await oldestFirst([...new Set(files)])) this.files.push(await readLog(file, this.clock, this));
    const empty = this.files.filter(({ messages }) => messages === 0);
    if (empty.length === this.files.length) {
      const formats = 'FIX, a gatesim journal, or CSV or JSON Lines with time, type and id';
      throw new InputError(`${files.join(', ')}: no whole message found; give ${formats}`);
    }
    for (const { file } of empty) this.warn('no-messages', { file, line: 1 }, 'this file has no whole message');
    for (const order of this.orders) {
      const { mismatch, id, filledQty, priorQty, cumQty = 0n } = order;
      if (mismatch === undefined) continue;
      const sums = `add up to ${formatDecimal(filledQty + priorQty)}, and its CumQty is ${formatDecimal(cumQty)}`;
      this.broke('cum-qty', order, mismatch, `the fills of order ${id} ${sums}`);
    }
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

  broke(kind: Break['kind'], order: LoggedOrder, { file, line, atNs }: Place & { atNs: number }, text: string): void {
    this.breaks.add({ kind, file, line, atNs, order: order.id, message: kept(text) });
  }

  private sessionOf(message: LogMessage): Session | undefined {
    const { sender, target, session: label } = message;
    if (this.last?.label === label) {
      const [{ name: first }, { name: second }] = this.last.senders;
      if ((sender === first && target === second) || (sender === second && target === first)) return this.last;
    }
    const key = sender < target ? `${sender}\n${target}\n${label}` : `${target}\n${sender}\n${label}`;
    this.last = this.byParties.get(key);
    if (this.last !== undefined || message.kind === 'cutShort') return this.last;
    if (this.byParties.size === SESSIONS_MAX)
      throw new InputError(`${message.file}:${message.line}: more sessions than the limit of ${SESSIONS_MAX}`);
    this.last = new Session(message, this);
    this.byParties.set(kept(key), this.last);
    return this.last;
  }
}
