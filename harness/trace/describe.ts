import type { AdminFrame } from '../../src/protocol/frames.js';
import type { Intent, OrderFilter } from '../../src/protocol/intents.js';
import type { Inbound } from '../../src/protocol/port.js';
import type { Request } from '../../src/protocol/requests.js';
import { formatPrice, roughDuration } from '../formats/duration.js';
import { DEFAULT_SYMBOL, type Step, verbOf } from '../scenario/scenario.js';

// Each takes the order's name, since people know an order by that and not by its id on the wire.

export function describeIntent(intent: Intent, name: string): string {
  switch (intent.kind) {
    case 'new': {
      const tif = intent.tif === 'day' ? '' : ` ${intent.tif}`;
      const symbol = intent.symbol === DEFAULT_SYMBOL ? '' : ` ${intent.symbol}`;
      return `new ${name} ${intent.side} ${intent.qty}${symbol} @ ${formatPrice(intent.price)}${tif}`;
    }
    case 'cancel':
      return `cancel ${name}`;
    case 'replace':
      return `replace ${name} to ${intent.qty} @ ${formatPrice(intent.price)}`;
    case 'cancelAll':
      return `cancel all${describeFilter(intent)}`;
    case 'kill':
      return 'kill';
  }
}

export function describeRequest(request: Request, name: string): string {
  switch (request.kind) {
    case 'massCancel':
      return `cancel all${describeFilter(request)}`;
    case 'queryStatus':
      return `query ${name}`;
    case 'queryOpenOrders':
      return 'query open orders';
    case 'queryFills':
      return 'query fills';
    default:
      return describeIntent({ ...request, order: name }, name);
  }
}

export function describeInbound(message: Inbound, name: string): string {
  switch (message.kind) {
    case 'ack':
      return `ack ${name}`;
    case 'fill':
      return `fill ${name} ${message.execQty} (e${message.execId})`;
    case 'bust':
      return `bust ${name} e${message.execId}`;
    case 'correct':
      return `correct ${name} e${message.execId} to ${message.execQty}`;
    case 'cancelled': {
      const reason = message.reason === 'requested' ? '' : ` (${message.reason})`;
      return `cancelled ${name}${message.openQty > 0 ? `, ${message.openQty} still open` : ''}${reason}`;
    }
    case 'replaced':
      return `replaced ${name}, ${message.openQty} open`;
    case 'reject': {
      const wait = message.retryAfterNs > 0 ? `, retry after ${roughDuration(message.retryAfterNs)}` : '';
      return `reject ${`${message.request} ${name}`.trim()}: ${message.reason}${wait}`;
    }
    case 'status':
      return `status ${name}: ${message.order === null ? 'unknown' : `${message.order.status}, ${message.order.cumQty} filled`}`;
    case 'openOrders':
      return `open orders: ${message.orders.length}`;
    case 'fills':
      return `fills: ${message.executions.length}`;
    case 'copy':
      return `drop copy: ${describeInbound(message.report, name)}`;
    case 'linkDown':
      return `link down (${message.reason})`;
    case 'linkUp':
      return 'link up';
    case 'gap':
      return 'gap';
    case 'caughtUp':
      return message.complete ? 'caught up' : 'caught up, but reports may be lost';
  }
}

export function describeFrame(frame: AdminFrame): string {
  switch (frame.kind) {
    case 'login':
      return `login${frame.seq + frame.nextSeq > 0 ? ` at ${frame.seq + frame.nextSeq}` : ''}${frame.reset ? ', reset' : ''}`;
    case 'resendRequest':
      return `resend ${frame.fromSeq}..${frame.toSeq || ''}`;
    case 'gapFill':
      return `gap fill ${frame.seq} to ${frame.newSeq}`;
    case 'sequenceReset':
      return `sequence reset to ${frame.newSeq}`;
    case 'logout':
    case 'sessionReject':
      return `${frame.kind === 'logout' ? 'logout' : 'session reject'} ${frame.text}`.trim();
    case 'loginRejected':
      return 'login rejected';
    default:
      return frame.kind;
  }
}

/** For a step that does something at once, and that no report will show. */
export function describeStep(step: Step): string | undefined {
  const lasting = step.disconnect ?? step.stall ?? step.congest ?? step.halt ?? step.crash;
  if (lasting !== undefined) {
    const when = step.crash?.midSend ? ', at the next send' : '';
    return `${step.disconnect?.silent ? 'silent ' : ''}${verbOf(step)} for ${roughDuration(lasting.for)}${when}`;
  }
  if (step.latency !== undefined) return 'the latency changes';
  if (step.quote !== undefined) {
    const { side, qty, price } = step.quote;
    return `a counterparty ${side === 'buy' ? 'bids for' : 'offers'} ${qty} @ ${formatPrice(price)}`;
  }
  return step.resetSequence === undefined ? undefined : `sequence reset (${step.resetSequence})`;
}

function describeFilter({ side, symbol }: OrderFilter): string {
  return `${side === undefined ? '' : ` ${side}s`}${symbol === undefined ? '' : ` in ${symbol}`}`;
}
