import type { OrderKey, OrderState, Side, TimeInForce, WireId } from '../protocol/basics.js';
import type { VenueStatus } from '../protocol/reports.js';
import type { NewRequest, ReplaceRequest } from '../protocol/requests.js';
import type { SymbolExposure } from './exposure.js';

/** One fill, as the trading session and the drop copy each last told it. A revision of 0 means not told. */
export interface Execution {
  readonly execId: WireId;
  qty: number;
  /** The latest price that the trading session gave. It is `null` before then, and from a checkpoint of release 0.1.0. */
  price: number | null;
  revision: number;
  copyQty: number;
  copyRevision: number;
  /** The drop copy's last word on it was a bust or a correction. */
  copyAmended: boolean;
  difference: object | null;
}

/** A cancel or replace that a fill may yet cross. The orders under one mass cancel share one. */
export interface Race {
  crossed: boolean;
}

/** All that the gateway knows of one order, through every replace. */
export class Order implements Race {
  readonly key: OrderKey;
  readonly side: Side;
  readonly tif: TimeInForce;
  id: WireId;
  venueId: WireId | null = null;
  state: OrderState = 'pendingNew';

  /** The venue's latest word, at `revision`; before any, what was asked for. */
  status: VenueStatus = 'open';
  revision = 0;
  price: number | null;
  openQty: number;
  cumQty = 0;

  /** The sum of the executions booked. It trails `cumQty` while a fill is late or lost. */
  filledQty = 0;
  executions: Map<WireId, Execution> | null = null;
  /** What the order adds to its side's exposure now. */
  countedQty = 0;

  /** The replace that awaits an answer. */
  replace: ReplaceRequest | null = null;
  /** When the new order, or the pending replace, went out. */
  sentAtNs: number;
  /** The id of the last new order or replace that went out more than once. A reject may answer any of its copies. */
  resentId: WireId | null = null;
  /** The first query sent late enough to prove that request lost; 0 before then. */
  provingQueryId = 0;
  /** Once set, the gateway keeps cancelling until the order is closed. */
  cancelWanted = false;
  /** The number of the first send that cancelled it; 0 before then. */
  cancelSendNumber = 0;

  cancelRace: Race | null = null;
  /** Under a cancel of its own, the order is its own `cancelRace`. */
  crossed = false;
  replaceRace: Race | null = null;
  /** A fill under this id came before the last replace took effect. */
  replacedId: WireId | null = null;

  /** The drop copy's latest change that no execution's quantity shows, such as a cancellation, whole or partial. */
  copyRevision = 0;
  copyCancelled = false;

  /** The reconciler's and the chaser's notes on it. A map of their own would double the cost of a message. */
  difference: object | null = null;
  chase: object | null = null;

  /** Every change at the venue has been heard of, and none was an execution. No late report can matter then. */
  isPlain = true;
  /** Its place among the open orders, or -1. */
  openIndex = -1;

  constructor(
    request: Omit<NewRequest, 'kind' | 'symbol'>,
    readonly exposure: SymbolExposure,
    nowNs: number,
  ) {
    this.key = request.order;
    this.side = request.side;
    this.tif = request.tif;
    this.id = request.id;
    this.price = request.price;
    this.openQty = request.qty;
    this.sentAtNs = nowNs;
  }

  /** The execution, if the trading session has reported it. */
  booked(execId: WireId): Execution | undefined {
    const execution = this.executions?.get(execId);
    return execution !== undefined && execution.revision > 0 ? execution : undefined;
  }

  execution(execId: WireId): Execution {
    this.isPlain = false;
    this.executions ??= new Map();
    let execution = this.executions.get(execId);
    if (execution === undefined) {
      execution = {
        execId,
        qty: 0,
        price: null,
        revision: 0,
        copyQty: 0,
        copyRevision: 0,
        copyAmended: false,
        difference: null,
      };
      this.executions.set(execId, execution);
    }
    return execution;
  }
}
