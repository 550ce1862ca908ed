import { Tag } from '../../../src/wire/fix/tags.js';
import { FixFields } from './fix-fields.js';
import { readMeaning, UnreadableField } from './fix-meaning.js';
import { LogMessage, type LogReader, type LogSink } from './log-message.js';
import { DAY_NS, type LogClock } from './time.js';

/** Every time zone is a whole number of these from UTC. */
const ZONE_STEP_NS = 15 * 60e9;
const INBOUND = /\b(in|inbound|incoming|recv|received?|receiving|rx)\b|<-|<<|< *$/i;
const OUTBOUND = /\b(out|outbound|outgoing|send|sent|sending|tx)\b|->|>>|> *$/i;

/** Picks FIX messages out of whatever else a log holds. */
export class FixReader implements LogReader {
  lineCount = 0;
  usedLineCount = 0;
  messageCount = 0;
  private readonly fields = new FixFields();
  private isMidLine = false;
  private lastUsedLine = 0;
  private lastAtNs = 0;

  constructor(
    private readonly file: string,
    private readonly clock: LogClock,
    private readonly sink: LogSink,
  ) {}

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
      for (let from = lineStart; start >= 0 && start < lineEnd; ) {
        const isMessage = fields.scan(start, lineEnd);
        // Messages that follow one another with nothing between share the text before the first.
        if (isMessage && start - from > 8) this.take(text, from, start);
        else if (isMessage) this.take(text, lineStart, Math.min(prefixEnd, lineStart + 200));
        from = isMessage ? fields.end : from;
        start = text.indexOf('8=FIX', isMessage ? fields.end : start + 1);
      }
      lineStart = lineEnd + 1;
    }
  }

  end(): void {}

  private take(text: string, prefixStart: number, prefixEnd: number): void {
    const { fields, sink } = this;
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
      // An XML message, as on CME's drop copy, only wraps the one that is read next.
      if (fields.text(Tag.MsgType) !== 'n' || !text.startsWith('8=FIX', fields.end))
        sink.warn('cut-short', message, 'a message is cut short, and is left out');
      message.kind = 'cutShort';
      message.atNs = this.lastAtNs;
      if (message.seq > 0 && message.sender !== '' && message.target !== '') sink.message(message);
      return;
    }
    this.messageCount++;
    if (this.lastUsedLine !== this.lineCount) this.usedLineCount++;
    this.lastUsedLine = this.lineCount;
    if (fields.checksum < 0) sink.warn('checksum', message, 'the checksum is wrong; the message is used all the same');
    this.readTime(message, prefixStart, prefixEnd);
    try {
      readMeaning(fields, message);
    } catch (error) {
      if (!(error instanceof UnreadableField)) throw error;
      sink.warn('unreadable', message, `${error.message}; the message is left out`);
      message.kind = 'other';
    }
    if (message.kind === 'fill') message.logger = fields.lettersWithin(prefixStart, prefixEnd);
    sink.message(message);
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
    message.atNs = this.lastAtNs;
    message.fingerprint = (message.sentNs || 0) + Math.abs(fields.checksum);
    if (!message.possDup) return;
    const ageNs = (day - fields.day(Tag.OrigSendingTime)) * DAY_NS + sentNs - fields.timeOf(Tag.OrigSendingTime);
    if (ageNs > 0) message.ageNs = ageNs;
  }
}
