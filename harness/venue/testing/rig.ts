import { Scheduler } from '../../kernel/scheduler.js';
import { profileOf } from '../../scenario/resolve.js';
import { Venue } from '../venue.js';

export const MS = 1e6;
export const SECOND = 1e9;

/** A logged-in venue with no network and no gateway: the test plays the client. */
export function rig(spec = {}) {
  const clock = new Scheduler();
  const frames = [];
  const copies = [];
  const planted = { refusal: () => null, echoAfterNs: () => -1 };
  const ignore = () => {};
  const port = { write: (frame) => frames.push(frame), close: ignore, copy: (copy) => copies.push(copy.report) };
  const watcher = { changed: ignore, handled: ignore, said: ignore, sequenced: ignore, forgot: ignore };
  const venue = new Venue(profileOf({ timeout: 1e6 * SECOND, ...spec }), clock, port, planted, watcher);
  venue.session.assumeLoggedIn();
  const take = () => frames.splice(0);
  const messages = () => take().flatMap((frame) => (frame.kind === 'data' ? [frame.message] : []));
  const send = (request, sentAtNs = clock.nowNs) => {
    venue.receive(request, sentAtNs);
    return messages();
  };
  return {
    venue,
    clock,
    copies,
    planted,
    take,
    messages,
    send,
    buy: (id, fields = {}) => send(order(id, fields)),
    sellInto: (qty) => {
      venue.engine.counterparty('XYZ', 'sell', qty, null, false);
      return messages();
    },
    frame: (frame) => {
      venue.session.frame(frame);
      return take();
    },
    logIn: (fields = {}) => {
      venue.session.connected();
      venue.session.frame({ kind: 'login', seq: 0, nextSeq: 0, reset: false, ...fields });
      return take();
    },
  };
}

export function order(id, fields = {}) {
  return { kind: 'new', id, order: id, symbol: 'XYZ', side: 'buy', qty: 10, price: 100, tif: 'day', ...fields };
}

/** Each message's kind, or for a reject its reason. */
export function gist(messages) {
  return messages.map((message) => (message.kind === 'reject' ? message.reason : message.kind)).join(' ');
}
