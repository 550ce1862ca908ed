import { parseDecimal } from '../../formats/log-qty.js';
import { plainName } from '../../formats/row.js';
import type { Findings } from '../findings.js';
import { isAmendment, type Kind, type LogMessage, ROLES } from './log-message.js';
import type { MessageRow } from './message-columns.js';
import { rowTypeOf } from './row-types.js';

/** The columns of a message log that have values and are not read, with what each heading suggests that they hold. */
export type UnreadColumns = Map<string, 'filledQty' | 'status' | 'other'>;

const COLUMNS_MAX = 1000;
const FILLED_NAME = /fill|exec|cum|traded|trades|done|matched|deal|lastq|lastsh/;
const OTHER_MEASURE =
  /price|px|time|date|fee|commission|venue|broker|inst|quote|notional|value|avg|cost|count|rat(e|io)|pct|percent|latency|(ids?|ref|no|num|number|seq|at|[mnu]s)$/;
const ROWS_AFTER_FILLS: readonly Kind[] = ['fill', 'state', 'cancel', 'cancelled', 'expired', 'replace', 'replaced'];

/** Adds a row's unread columns to `seen`, and checks whether they say something about the order that the row does not. */
export function checkUnreadColumns(
  row: MessageRow,
  message: LogMessage,
  seen: UnreadColumns,
  findings: Findings,
): void {
  for (const [heading, value] of row.unread) {
    const content = seen.get(heading) ?? guessContent(plainName(heading));
    if (seen.size < COLUMNS_MAX) seen.set(heading, content);
    // A refusal may state the order's status, whatever that is.
    if (message.kind === 'refused' || ROLES.get(message.kind) === 'admin') continue;
    if (content === 'status' && isNewOutcome(value, message.kind)) {
      const text = `the column "${heading}" says "${value}", and the row's type does not; write each event as a row of its own`;
      findings.cannotJudge('unread-column', message, text, message.id);
    } else if (content === 'filledQty' && message.cumQty === undefined && /\d/.test(value)) {
      const qty = parseDecimal(value.replace(',', '.'));
      if (qty !== undefined || /^[[{]/.test(value)) message.unreadFilled = { heading, qty };
    }
  }
}

function guessContent(name: string): 'filledQty' | 'status' | 'other' {
  if (/status|state|type|event|action|result|outcome/.test(name)) return 'status';
  const isOtherMeasure = OTHER_MEASURE.test(name.replace('amount', 'qty')) || /unfill|unexec/.test(name);
  return FILLED_NAME.test(name) && !isOtherMeasure ? 'filledQty' : 'other';
}

/** Whether a status names an outcome that a row of this kind does not imply. */
function isNewOutcome(status: string, kind: Kind): boolean {
  const type = rowTypeOf(status);
  if (type === 'fill' || type === 'filled' || type === 'partlyFilled')
    return !ROWS_AFTER_FILLS.includes(kind) && !isAmendment(kind);
  if (type === 'cancelled' || type === 'expired')
    return kind !== 'cancelled' && kind !== 'expired' && kind !== 'rejected' && !isAmendment(kind);
  if (type === 'bust' || type === 'correct') return kind !== type;
  return (
    (type === 'rejected' || type === 'refused' || type === 'rateLimited' || type === 'error') && kind !== 'rejected'
  );
}
