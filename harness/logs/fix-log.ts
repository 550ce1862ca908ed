import type { WireId } from '../../src/protocol/basics.js';
import { clientFrameToFix, venueFrameToFix } from '../../src/wire/fix/frames.js';
import type { FixMessage } from '../../src/wire/fix/framing.js';
import { fixLogLine } from '../../src/wire/fix/log-line.js';
import type { OrderFacts } from '../../src/wire/messages.js';
import type { Observer } from '../facts/events.js';
import type { Facts } from '../facts/facts.js';

/** A run has no date, and a log needs one: this is 09:30 on 2 January 2024. */
const ORIGIN_EPOCH_MS = 1_704_187_800_000;

/** Writes the FIX 4.4 log that the gateway's engine would keep: what it wrote and read, on its own clock. */
export function fixLogger({ clock, venue }: Facts, write: (line: string) => void): Observer {
  // The venue forgets closed orders, and FIX repeats an order's symbol and side in every message about it.
  const sent = new Map<WireId, OrderFacts>();
  const findOrder = (id: WireId): OrderFacts | undefined => {
    return venue.findOrder(id) ?? sent.get(id);
  };
  const shared = {
    version: 'FIX.4.4',
    heartbeatNs: venue.profile.heartbeat,
    originEpochMs: ORIGIN_EPOCH_MS,
    findOrder,
  } as const;
  const client = { ...shared, senderCompId: 'CLIENT', targetCompId: 'VENUE' };
  const server = { ...shared, senderCompId: 'VENUE', targetCompId: 'CLIENT' };
  const log = (message: FixMessage): void => write(fixLogLine(message, ORIGIN_EPOCH_MS, clock.nowNs));
  const login = { kind: 'login', seq: 1, nextSeq: 0, reset: false } as const;
  log(clientFrameToFix(login, 0, client));
  venueFrameToFix(login, 0, server).forEach(log);
  return {
    sent: (request) => {
      if (request.kind === 'new')
        sent.set(request.id, { ...request, venueId: null, status: 'open', cumQty: 0, openQty: request.qty });
      const replaced = request.kind === 'replace' && sent.get(request.id);
      if (replaced) sent.set(request.newId, replaced);
    },
    wrote: (frame) => log(clientFrameToFix(frame, clock.nowNs, client)),
    read: (frame) => venueFrameToFix(frame, clock.nowNs, server).forEach(log),
  };
}
