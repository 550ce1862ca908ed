import type { Qty } from '../../formats/log-qty.js';
import type { Findings } from '../findings.js';
import type { LogMessage } from '../read/log-message.js';

/** What a journal's opening checkpoint says of the time before it: the positions, and the fills that they include. */
export class Checkpoint {
  readonly positions = new Map<string, Qty>();
  private readonly fills = new Set<string>();

  constructor(private readonly findings: Findings) {}

  accept(message: LogMessage): void {
    const { kind, symbol, side, qty = 0n } = message;
    if (kind === 'openingPosition') this.positions.set(symbol, side === 'sell' ? -qty : qty);
    else this.fills.add(keyOf(message));
  }

  /** Returns whether the positions include this fill already. Unless it answers a query, it is then a duplicate. */
  includes(message: LogMessage): boolean {
    if (this.fills.size === 0 || message.kind !== 'fill' || !this.fills.has(keyOf(message))) return false;
    const text = `execution ${message.execId} of order ${message.id}, from before the checkpoint, came again`;
    if (!message.isAnswer) this.findings.addBreak('duplicate-execution', message, message, `${text}; it counts once`);
    return true;
  }
}

function keyOf({ venueId, execId }: LogMessage): string {
  return `${venueId} ${execId}`;
}
