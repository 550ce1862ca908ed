import type { OrderKey } from '../../src/protocol/basics.js';
import type { Excuse } from '../facts/events.js';
import type { OrderRecord } from '../facts/order-record.js';
import type { Results, Violation } from '../invariants/invariant.js';
import { addExcuse, type Counts } from '../metrics/counts.js';
import { orderName } from '../trace/trace.js';

export interface NotChecked {
  readonly check: string;
  readonly reason: string;
}

const FAILED_EXPECTATIONS_MAX = 20;

/** Keeps each invariant's first violation, what was not checked, and the exemptions that were used. */
export class Verdict implements Results {
  readonly violations: Violation[] = [];
  readonly notChecked: NotChecked[] = [];
  readonly excused: Counts['excused'] = {};

  constructor(private readonly onViolation: (violation: Violation) => void) {}

  fail(invariant: string, message: string, order: OrderKey | undefined, atNs: number): void {
    const count = this.violations.filter((violation) => violation.invariant === invariant).length;
    if (count >= (invariant === 'expect' ? FAILED_EXPECTATIONS_MAX : 1)) return;
    const violation = { invariant, atNs, message, ...(order === undefined ? {} : { order }) };
    this.onViolation(violation);
    this.violations.push(violation);
  }

  skip(check: string, reason: string): void {
    if (!this.notChecked.some((skipped) => skipped.check === check)) this.notChecked.push({ check, reason });
  }

  excuse(excuse: Excuse, order: OrderRecord): void {
    addExcuse(this.excused, excuse, orderName(order.key), 1);
  }
}
