import type { FillsAnswer, OpenOrdersAnswer } from '../protocol/reports.js';
import type { Particulars } from './messages.js';

type List = (OpenOrdersAnswer | FillsAnswer) & Particulars;

const PARTS_MAX = 500_000;

/** Undoes `splitAnswer`. A list with a part missing is never handed on: the gateway asks again. */
export class AnswerJoiner {
  private readonly parts: Record<List['kind'], List[]> = { openOrders: [], fills: [] };

  /** Returns the whole list once this part completes it. */
  add(part: List): OpenOrdersAnswer | FillsAnswer | undefined {
    const { kind, queryId } = part;
    const parts = this.parts[kind];
    if (parts[0]?.queryId !== queryId || parts.length >= PARTS_MAX) parts.length = 0;
    parts.push(part);
    const { count, isLast = parts.length === count } = part.part ?? {};
    if (!isLast) return undefined;
    const all = parts.splice(0);
    if (count !== undefined && all.length !== Math.max(count, 1)) return undefined;
    if (kind === 'openOrders')
      return { kind, queryId, orders: all.flatMap((one) => ('orders' in one ? one.orders : [])) };
    const fills = all as FillsAnswer[];
    const cursor = fills.reduce((latest, one) => Math.max(latest, one.cursor), 0);
    return { kind, queryId, executions: fills.flatMap((one) => one.executions), cursor };
  }
}
