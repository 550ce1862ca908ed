import { Tag, tagName } from '../../../src/wire/fix/tags.js';
import { DAY_NS, type LogClock } from '../../formats/time.js';
import { FixFields } from './fix-fields.js';
import { readMeaning, UnreadableField } from './fix-meaning.js';
import { groupOf, mayBeOrderTraffic, ORDER_TAGS } from './fix-message-types.js';
import { unknownValueIn } from './fix-values.js';
import { JsonRows, parseObject } from './json-rows.js';
import { CUT_SHORT, LogMessage, type LogReader, type LogSink, ROLES } from './log-message.js';
import { isOrderWord } from './row-types.js';
import { endsFixMessage, hasFixOrderFields, orderRowCells } from './stray-lines.js';

/** Every time zone is a whole number of these from UTC. */
const ZONE_STEP_NS = 15 * 60e9;
const XML_MESSAGE = 'n';
const INBOUND = /\b(in|inbound|incoming|recv|received?|receiving|rx)\b|<-|<<|< *$/i;
const OUTBOUND = /\b(out|outbound|outgoing|send|sent|sending|tx)\b|->|>>|> *$/i;

/** Picks FIX messages out of whatever else a log holds. */
export class FixReader implements LogReader {
  lineCount = 0;
  usedLineCount = 0;
  messageCount = 0;
  endNs = Number.NEGATIVE_INFINITY;
  readonly unreadColumns = [];
  private readonly jsonRows: JsonRows;
  private readonly fields = new FixFields();
  private isMidLine = false;
  private lastUsedLine = 0;
  private lastAtNs = 0;
  /** The last message was cut short, so the next lines may hold the rest of it. */
  private isInCutMessage = false;
  /** This line has an XML wrapper, whose own end follows the message in it. */
  private isInWrapper = false;
  /** The time before the last message, and its column. Other logging with a time there shows that the log went on. */
  private lastLoggedNs = Number.NaN;
  private timeColumn = 0;

  constructor(
    private readonly file: string,
    private readonly clock: LogClock,
    private readonly sink: LogSink,
  ) {
    this.jsonRows = new JsonRows(file);
  }

  read(block: Buffer): void {
    const { fields } = this;
    const text = fields.open(block);
    let start = text.indexOf('8=FIX');
    for (let lineStart = 0; lineStart < text.length; ) {
      const newline = text.indexOf('\n', lineStart);
      const lineEnd = newline < 0 ? text.length : newline;
      if (!this.isMidLine) this.lineCount++;
      this.isMidLine = newline < 0;
      const prefixEnd = start;
      let from = lineStart;
      while (start >= 0 && start < lineEnd) {
        const isMessage = fields.scan(start, lineEnd);
        if (isMessage && !this.isInWrapper && text.indexOf('=', from) < start) this.passOver(text.slice(from, start));
        // Messages that follow one another with nothing between share the text before the first.
        if (isMessage && start - from > 8) this.take(text, from, start);
        else if (isMessage) this.take(text, lineStart, Math.min(prefixEnd, lineStart + 200));
        from = isMessage ? fields.end : from;
        start = text.indexOf('8=FIX', isMessage ? fields.end : start + 1);
      }
      if (from === lineStart) this.passOverLine(text, lineStart, lineEnd);
      else if (lineEnd - from > 8 && !this.isInWrapper) this.passOver(text.slice(from, lineEnd));
      this.isInWrapper = false;
      lineStart = lineEnd + 1;
    }
  }

  end(): void {}

  private take(text: string, prefixStart: number, prefixEnd: number): void {
    const { fields, sink } = this;
    const type = fields.text(Tag.MsgType);
    const message = new LogMessage(this.file, this.lineCount);
    message.sender = fields.text(Tag.SenderCompID);
    message.target = fields.text(Tag.TargetCompID);
    message.version = fields.version;
    message.seq = fields.whole(Tag.MsgSeqNum);
    message.possDup = fields.has(Tag.PossDupFlag) && fields.text(Tag.PossDupFlag) === 'Y';
    if (message.sender === message.target) {
      const prefix = text.slice(Math.max(prefixStart, prefixEnd - 200), prefixEnd);
      message.direction = INBOUND.test(prefix) ? 'in' : OUTBOUND.test(prefix) ? 'out' : '';
    }
    if (!fields.isWhole) {
      this.takeCut(message, type, text.startsWith('8=FIX', fields.end));
      return;
    }
    this.isInCutMessage = false;
    this.messageCount++;
    if (this.lastUsedLine !== this.lineCount) this.usedLineCount++;
    this.lastUsedLine = this.lineCount;
    if (fields.checksum < 0) sink.warn('checksum', message, 'the checksum is wrong; the message is used all the same');
    this.readTime(message, prefixStart, prefixEnd);
    this.readBody(message, type);
    if (message.kind === 'fill') message.logger = fields.lettersWithin(prefixStart, prefixEnd);
    sink.message(message);
  }

  private takeCut(message: LogMessage, type: string, isBeforeAnother: boolean): void {
    const { fields, sink } = this;
    const hasHeader = message.seq > 0 && message.sender !== '' && message.target !== '';
    // An XML message, as on CME's drop copy, only wraps the one that is read next.
    const isWrapper = type === XML_MESSAGE && isBeforeAnother;
    // An engine may name a session by its version and CompIDs.
    const isSessionName = type === '' && message.sender !== '' && !fields.has(Tag.BodyLength);
    message.kind = 'cutShort';
    message.atNs = this.lastAtNs;
    message.id = fields.text(Tag.ClOrdID);
    message.mayBeOrderTraffic = !isWrapper && !isSessionName && mayBeOrderTraffic(type);
    this.isInCutMessage = true;
    this.isInWrapper ||= isWrapper;
    if (!isWrapper && !message.mayBeOrderTraffic)
      sink.warn('cut-short', message, 'a message that is not about orders is cut short, and is passed over');
    if (hasHeader) sink.message(message);
    else if (message.mayBeOrderTraffic) sink.cannotJudge('cut-short', message, CUT_SHORT, message.id);
  }

  private readBody(message: LogMessage, type: string): void {
    const { fields, sink } = this;
    try {
      readMeaning(fields, message, type);
    } catch (error) {
      if (!(error instanceof UnreadableField)) throw error;
      sink.cannotJudge('unreadable', message, `${error.message}; the message is left out`, message.id);
      message.kind = 'other';
      return;
    }
    const role = ROLES.get(message.kind);
    if (role === 'request' || role === 'report') {
      const unknown = unknownValueIn(fields, message);
      if (unknown !== undefined) sink.cannotJudge('unknown-value', message, unknown, message.id);
      if (message.seq === 0)
        sink.cannotJudge(
          'no-number',
          message,
          `a message has no valid ${tagName(Tag.MsgSeqNum)}, so gaps are not checked`,
        );
    } else if (message.kind === 'other' || fields.checksum < 0) this.checkOtherType(message, type);
  }

  private checkOtherType(message: LogMessage, type: string): void {
    const { fields, sink } = this;
    const group = groupOf(type);
    const leaveOut = (kind: string, text: string): void =>
      sink.cannotJudge(kind, message, `${text}; the message is left out`, fields.text(Tag.ClOrdID));
    if (group === 'unfollowed' || type === XML_MESSAGE) {
      leaveOut('unknown-type', `audit does not follow the order traffic in messages of type 35=${type}`);
    } else if (group === 'unknown') {
      const text =
        type === ''
          ? `a message has no ${tagName(Tag.MsgType)}`
          : `the type 35=${type.slice(0, 40)} is not one that audit knows`;
      if (ORDER_TAGS.some((tag) => fields.has(tag))) leaveOut('unknown-type', text);
      else sink.warn('unknown-type', message, `${text}; the message has no field of an order, and is passed over`);
    } else if (group === 'unrelated' && fields.checksum < 0 && (fields.has(Tag.ExecType) || fields.has(Tag.CumQty))) {
      leaveOut('garbled', `a message of type 35=${type} has a wrong checksum and the fields of an execution report`);
    }
  }

  /** Checks a line that has no message. */
  private passOverLine(text: string, lineStart: number, lineEnd: number): void {
    const line = text.slice(lineStart, lineEnd);
    const timeStart = lineStart + this.timeColumn;
    const laterNs = this.fields.timeWithin(timeStart, Math.min(lineEnd, timeStart + 8)) - this.lastLoggedNs;
    if (laterNs > 0) this.endNs = Math.max(this.endNs, this.lastAtNs + laterNs);
    // The rest of a message that is wrapped over several lines has been dealt with at its start.
    if (!this.isInCutMessage || /(?<!\d)35=/.test(line)) this.passOver(line);
    this.isInCutMessage &&= !endsFixMessage(line);
    const json = line.includes('{') ? parseObject(line.slice(line.indexOf('{'))) : undefined;
    const row = json && this.jsonRows.rowOf(json, this.lineCount);
    const isOrderRow = row !== undefined && isOrderWord(row.text('type')) && row.text('id') !== '';
    const ids = row === undefined ? orderRowCells(line) : isOrderRow ? [row.text('id')] : undefined;
    if (ids !== undefined) this.sink.strayRow({ file: this.file, line: this.lineCount }, ids);
  }

  private passOver(text: string): void {
    const place = { file: this.file, line: this.lineCount };
    if (hasFixOrderFields(text))
      this.sink.cannotJudge(
        'fragment',
        place,
        'a message that may be about an order has no valid start (8=FIX…), and is left out',
      );
  }

  /** The logger's clock times both directions, so it is the better one. SendingTime supplies its date and its zone. */
  private readTime(message: LogMessage, prefixStart: number, prefixEnd: number): void {
    const { fields, clock } = this;
    const day = fields.day(Tag.SendingTime);
    const sentNs = fields.timeOf(Tag.SendingTime);
    const isSentFine = fields.hasFraction;
    const loggedNs = fields.timeWithin(prefixStart, prefixEnd);
    if (!Number.isNaN(day + sentNs)) {
      const aheadNs = loggedNs >= 0 && (fields.hasFraction || !isSentFine) ? loggedNs - sentNs : 0;
      message.sentNs = clock.onDay(day, sentNs);
      this.lastAtNs = message.sentNs + aheadNs - Math.round(aheadNs / ZONE_STEP_NS) * ZONE_STEP_NS;
    } else if (loggedNs >= 0) this.lastAtNs = clock.atTimeOfDay(loggedNs);
    else if (mayBeOrderTraffic(fields.text(Tag.MsgType)))
      this.sink.cannotJudge(
        'no-time',
        message,
        `a message has no valid ${tagName(Tag.SendingTime)} and no time before it, so waits and rates are not checked`,
      );
    this.lastLoggedNs = loggedNs;
    this.timeColumn = fields.timeStart - prefixStart;
    if (this.lastAtNs > this.endNs) this.endNs = this.lastAtNs;
    message.atNs = this.lastAtNs;
    message.fingerprint = (message.sentNs || 0) + Math.abs(fields.checksum);
    if (!message.possDup) return;
    const ageNs = (day - fields.day(Tag.OrigSendingTime)) * DAY_NS + sentNs - fields.timeOf(Tag.OrigSendingTime);
    if (ageNs > 0) message.ageNs = ageNs;
  }
}
