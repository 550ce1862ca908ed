import { isOverRate } from '../../src/protocol/reports.js';
import type { WireFrame, WireMessage, WireRequest } from '../../src/wire/messages.js';
import type { Observer } from '../facts/events.js';
import type { Facts } from '../facts/facts.js';
import type { Metrics } from '../scenario/metric-names.js';
import { extremeQty, totalQty } from './positions.js';

/** The metrics that a venue can see. */
export class Tally {
  /** The orders that the venue did not reject. */
  acceptedCount = 0;
  private readonly counts = {
    orders: 0,
    fills: 0,
    requests: 0,
    venueRejects: 0,
    throttleRejects: 0,
    resendRequests: 0,
  };

  constructor(private readonly run: Facts) {}

  observer(): Observer {
    return {
      changed: (_order, report) => {
        if (report?.kind === 'ack') this.acceptedCount++;
        if (report === null || report.kind === 'ack') this.counts.orders++;
        else if (report.kind === 'fill') this.counts.fills++;
      },
      said: (said) => {
        const message = said as WireMessage;
        if (message.kind === 'reject' || message.kind === 'unreadable') this.counts.venueRejects++;
        if (message.kind === 'reject' && isOverRate(message)) this.counts.throttleRejects++;
      },
    };
  }

  arrived({ kind }: WireFrame<WireRequest>): void {
    if (kind === 'data') this.counts.requests++;
    else if (kind === 'resendRequest') this.counts.resendRequests++;
  }

  /** Positions are those of one symbol, or else summed. */
  read(symbol?: string): Partial<Metrics> {
    const { ledger, venue } = this.run;
    const accounts = ledger.accounts.filter((account) => account.symbol === (symbol ?? account.symbol));
    return {
      venuePosition: totalQty(accounts, ({ position }) => position),
      maxPosition: extremeQty(accounts, Math.max, (account) => account.maxPosition),
      minPosition: extremeQty(accounts, Math.min, (account) => account.minPosition),
      ...(ledger.fees && { fees: ledger.fees.total(symbol) }),
      ...this.counts,
      bans: venue.banCount,
      venueQueueMax: venue.queueLengthMax,
    };
  }
}
