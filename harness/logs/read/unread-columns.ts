import { parseDecimal } from '../../formats/log-qty.js';
import { plainName, type UnreadCell } from '../../formats/row.js';
import { type Kind, type LogMessage, type LogSink, ROLES } from './log-message.js';
import { type RowType, rowTypeOf } from './row-types.js';

const COLUMNS_MAX = 1000;

const FILLED_NAME = /fill|exec|cum|traded|trades|done|matched|deal|lastq|lastsh/;
const OTHER_MEASURE =
  /price|px|time|date|fee|commission|venue|broker|inst|quote|notional|value|avg|cost|count|rat(e|io)|pct|percent|latency|(ids?|ref|no|num|number|seq|at|[mnu]s)$/;
const STATUS_NAME = /status|state|type|event|action|result|outcome/;

/** For each outcome that a status column can name, the rows that may carry it without telling anything new. */
const FITTING_ROWS = new Map<RowType | undefined, readonly Kind[]>([
  ...(['fill', 'filled', 'partlyFilled'] as const).map(
    (type) =>
      [type, ['fill', 'state', 'cancel', 'cancelled', 'expired', 'replace', 'replaced', 'bust', 'correct']] as const,
  ),
  ...(['cancelled', 'expired'] as const).map(
    (type) => [type, ['cancelled', 'expired', 'rejected', 'bust', 'correct']] as const,
  ),
  ...(['rejected', 'refused', 'rateLimited', 'error'] as const).map((type) => [type, ['rejected']] as const),
  ['bust', ['bust']],
  ['correct', ['correct']],
]);

/** Lists the columns of a message log that have values and are not read, and checks whether they matter. */
export class UnreadColumns {
  private readonly contents = new Map<string, 'filledQty' | 'status' | 'other'>();

  constructor(private readonly sink: LogSink) {}

  get names(): string[] {
    return [...this.contents.keys()].map((heading) => heading.slice(0, 40));
  }

  check(cells: readonly UnreadCell[], message: LogMessage): void {
    const { kind } = message;
    for (const [heading, value] of cells) {
      const content = this.contentOf(heading);
      // A refusal may state the order's status, whatever that is.
      if (kind === 'refused' || ROLES.get(kind) === 'admin') continue;
      if (content === 'status' && FITTING_ROWS.get(rowTypeOf(value))?.includes(kind) === false) {
        const text = `the column "${heading}" says "${value}", and the row's type does not; write each event as a row of its own`;
        this.sink.cannotJudge('unread-column', message, text, message.id);
      } else if (content === 'filledQty' && message.cumQty === undefined && /\d/.test(value)) {
        const qty = parseDecimal(value.replace(',', '.'));
        if (qty !== undefined || /^[[{]/.test(value)) message.unreadFilled = { heading, qty };
      }
    }
  }

  private contentOf(heading: string): 'filledQty' | 'status' | 'other' {
    const known = this.contents.get(heading);
    if (known !== undefined) return known;
    const name = plainName(heading);
    const isFilledQty =
      FILLED_NAME.test(name) && !OTHER_MEASURE.test(name.replace('amount', 'qty')) && !/unfill|unexec/.test(name);
    const content = STATUS_NAME.test(name) ? 'status' : isFilledQty ? 'filledQty' : 'other';
    if (this.contents.size < COLUMNS_MAX) this.contents.set(heading, content);
    return content;
  }
}
