import type { Order } from '../orders/order.js';
import type { NewIntent, OrderFilter, ReplaceIntent } from '../protocol/intents.js';
import type { Port } from '../protocol/port.js';
import type { Request, RequestKind } from '../protocol/requests.js';
import { replaceWireQty } from './admission.js';
import type { Chase } from './chase.js';
import type { Chaser } from './chaser.js';
import type { Journal } from './journal.js';
import type { Resync, SyncQuery } from './resync.js';
import type { GatewayState } from './state.js';

/** Turns intents into requests, and spends the budget on what the gateway owes, most urgent first. */
export class Sender {
  /** When the budget next allows something that is owed; infinite if nothing waits for it. */
  blockedUntilNs = Number.POSITIVE_INFINITY;
  owesKill = false;

  constructor(
    private readonly state: GatewayState,
    private readonly journal: Journal,
    private readonly chaser: Chaser,
    private readonly resync: Resync,
    private readonly port: Pick<Port, 'send'>,
  ) {}

  private get nextId(): number {
    return this.state.sendCount + 1;
  }

  send(request: Request): void {
    this.journal.sent(request);
    this.port.send(request);
  }

  sendNew({ order, symbol, side, qty, price, tif }: NewIntent): void {
    this.send({ kind: 'new', id: this.nextId, order, symbol, side, qty, price, tif });
  }

  sendReplace(intent: ReplaceIntent): void {
    const order = this.state.store.byKey.get(intent.order) as Order;
    const qty = replaceWireQty(this.state, order, intent.qty);
    this.send({ kind: 'replace', id: order.id, newId: this.nextId, qty, price: intent.price });
    this.chaser.sentRequest(order);
  }

  sendMassCancel({ side, symbol }: OrderFilter): void {
    for (const order of this.state.openOrders({ side, symbol })) this.chaser.cancelling(order, order.id);
    this.send({ kind: 'massCancel', id: this.nextId, side, symbol });
  }

  sendOwed(): void {
    this.blockedUntilNs = Number.POSITIVE_INFINITY;
    while (this.owesAnything && this.state.connected && this.sendNext());
  }

  private get owesAnything(): boolean {
    return this.chaser.owedCount > 0 || this.owesKill || this.resync.owed !== undefined;
  }

  private sendNext(): boolean {
    return this.sendKill() || this.sendCancel() || this.sendAgain() || this.sendSyncQuery() || this.sendStatusQuery();
  }

  private sendKill(): boolean {
    this.owesKill &&= this.state.store.open.length > 0;
    if (!this.owesKill || !this.mayGo('massCancel')) return false;
    this.owesKill = false;
    this.sendMassCancel({});
    return true;
  }

  private sendCancel(): boolean {
    const chase = this.chaser.firstOwed('cancel');
    if (chase === undefined || !this.mayGo('cancel')) return false;
    const id = this.cancelTarget(chase);
    this.chaser.cancelling(chase.order, id);
    this.send({ kind: 'cancel', id, venueId: chase.order.venueId });
    return true;
  }

  /** A pending replace most likely gets there first and succeeds. In case it does not, repeats try each id in turn. */
  private cancelTarget({ order, cancelCount }: Chase): Order['id'] {
    const byNewId = this.state.rules.cancelBy === 'clientId' && cancelCount % 2 === 0;
    return byNewId && order.replace !== null ? order.replace.newId : order.id;
  }

  /** Without queries, the way to learn a request's fate is to send it again under its own id. */
  private sendAgain(): boolean {
    const chase = this.chaser.firstOwed('resend');
    if (chase === undefined || !this.mayGo(chase.order.replace?.kind ?? 'new')) return false;
    const { replace, id, key, exposure, side, openQty, price, tif } = chase.order;
    this.chaser.paid(chase, 'resend');
    this.send(replace ?? { kind: 'new', id, order: key, symbol: exposure.symbol, side, qty: openQty, price, tif });
    this.chaser.review(chase.order);
    return true;
  }

  private sendSyncQuery(): boolean {
    const kind: SyncQuery | undefined = this.resync.owed;
    if (kind === undefined || !this.mayGo(kind)) return false;
    const queryId = this.nextId;
    this.resync.asked(kind);
    this.send(kind === 'queryFills' ? { kind, queryId, cursor: this.state.fillsCursor } : { kind, queryId });
    return true;
  }

  private sendStatusQuery(): boolean {
    const chase = this.chaser.firstOwed('status');
    if (chase === undefined || !this.mayGo('queryStatus')) return false;
    this.chaser.paid(chase, 'status');
    this.send({ kind: 'queryStatus', queryId: this.nextId, id: chase.order.id });
    return true;
  }

  /** Once something must wait, all that is less urgent waits behind it. */
  private mayGo(kind: RequestKind): boolean {
    if (this.blockedUntilNs !== Number.POSITIVE_INFINITY) return false;
    const readyAtNs = this.state.pacer.readyAtNs(kind);
    if (readyAtNs > this.state.nowNs) this.blockedUntilNs = readyAtNs;
    return readyAtNs <= this.state.nowNs;
  }
}
