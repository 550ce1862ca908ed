import { Tag } from '../../../src/wire/fix/tags.js';
import { dayOf } from '../../formats/time.js';

const { BodyLength, CheckSum } = Tag;
/** Above every tag that the audit reads. */
const TAGS_KEPT = 1100;
const EQUALS = 61;
const COLON = 58;
const SOH = 1;
/** By the number of decimals. */
const UNIT_NS = [1e9, 1e8, 1e7, 1e6, 1e5, 1e4, 1e3, 100, 10, 1];

/** Finds what stands between the first two fields: SOH, `|`, `^A`, `; `, `<SOH>`, or an escape such as `\001`. */
const DELIMITER = /^([^\d=\r\n]{1,9}(?:0+1)?)\d+=/;

function isDigit(byte: number | undefined): byte is number {
  return byte !== undefined && byte >= 48 && byte <= 57;
}

/** Finds the fields of one message in a block of bytes, and converts a value only when it is asked for. */
export class FixFields {
  /** Where the scan stopped: after the message, or at whatever cut it short. */
  end = 0;
  isWhole = false;
  /** The sum of the message's bytes, negated if the CheckSum field disagrees. */
  checksum = 0;
  /** Whether the last time that was read has a fraction of a second. */
  hasFraction = false;
  /** The offset of the time that `timeWithin` last found. */
  timeStart = 0;
  /** Such as 44 for FIX.4.4. */
  version = 0;
  private bytes: Buffer = Buffer.alloc(0);
  private source = '';
  private delimiter = '\x01';
  private readonly starts = new Int32Array(TAGS_KEPT);
  private readonly ends = new Int32Array(TAGS_KEPT);
  /** Which scan last saw each tag, so that nothing needs clearing. */
  private readonly stamps = new Float64Array(TAGS_KEPT);
  private stamp = 0;
  private lastDate = 0;
  private lastDay = Number.NaN;

  /** Returns the block as text, with one character for each byte. */
  open(bytes: Buffer): string {
    this.bytes = bytes;
    this.source = bytes.toString('latin1');
    return this.source;
  }

  /** Returns false if the `8=FIX` at `start` begins no message. Of a tag that repeats, the first counts. */
  scan(start: number, limit: number): boolean {
    const { bytes, source, starts, ends, stamps } = this;
    let at = start + (source[start + 5] === 'T' ? 6 : 5);
    this.version = this.digits(at + 1, 1) * 10 + this.digits(at + 3, 1);
    if (source[at] !== '.' || source[at + 2] !== '.' || Number.isNaN(this.version)) return false;
    at += source.startsWith('SP', at + 4) ? 7 : 4;
    if (!this.findDelimiter(at)) return false;
    const { delimiter } = this;
    const first = delimiter.charCodeAt(0);
    const width = delimiter.length;
    const stamp = ++this.stamp;
    let sum = SOH;
    for (let each = start; each < at; each++) sum += bytes[each] as number;
    for (at += width; at < limit; at += width) {
      const fieldStart = at;
      const sumBefore = sum;
      let tag = 0;
      let byte = bytes[at] as number;
      for (; byte >= 48 && byte <= 57; byte = bytes[++at] as number) {
        if (tag < TAGS_KEPT) tag = tag * 10 + byte - 48;
        sum = (sum + byte) | 0;
      }
      // Text that holds the delimiter leaves a piece with no tag.
      if (byte !== EQUALS) tag = 0;
      const valueStart = at + 1;
      if (tag === CheckSum && this.digits(valueStart, 3) >= 0) {
        this.checksum = this.digits(valueStart, 3) === (sumBefore & 255) ? sumBefore : -sumBefore;
        return this.stop(at + 4, true);
      }
      for (; at < limit; at++) {
        byte = bytes[at] as number;
        if (byte === first && (width === 1 || source.startsWith(delimiter, at))) break;
        sum = (sum + byte) | 0;
      }
      // A second BodyLength means that another message has begun, possibly within the field before.
      const next = tag === BodyLength && stamps[tag] === stamp ? source.lastIndexOf('8=FIX', fieldStart) : start;
      if (next > start) {
        for (let each = 0; each < TAGS_KEPT; each++) if ((ends[each] as number) > next) stamps[each] = 0;
        return this.stop(next, false);
      }
      if (tag === CheckSum && at > valueStart && at < limit) {
        this.checksum = -sumBefore;
        return this.stop(at, true);
      }
      sum += SOH;
      if (at < limit && tag < TAGS_KEPT && stamps[tag] !== stamp) {
        stamps[tag] = stamp;
        starts[tag] = valueStart;
        ends[tag] = at;
      }
    }
    return this.stop(limit, false);
  }

  has(tag: number): boolean {
    return this.stamps[tag] === this.stamp;
  }

  /** A long value is copied, since in V8 a slice of 13 characters or more keeps its whole block alive. */
  text(tag: number): string {
    if (!this.has(tag)) return '';
    const start = this.starts[tag] as number;
    const end = this.ends[tag] as number;
    return end - start < 13 ? this.source.slice(start, end) : this.bytes.toString('latin1', start, end);
  }

  /** Whether the value is one character, and one of `characters`. */
  isOneOf(tag: number, characters: string): boolean {
    const start = this.starts[tag] as number;
    return this.has(tag) && this.ends[tag] === start + 1 && characters.includes(this.source.charAt(start));
  }

  /** 0 if it is missing, or no whole number. */
  whole(tag: number): number {
    const length = this.has(tag) ? (this.ends[tag] as number) - (this.starts[tag] as number) : 0;
    return length === 0 || length > 15 ? 0 : this.digits(this.starts[tag] as number, length) || 0;
  }

  /** A timestamp's day since 1970, or NaN. */
  day(tag: number): number {
    const date = this.has(tag) ? this.digits(this.starts[tag] as number, 8) : Number.NaN;
    if (date !== this.lastDate) {
      this.lastDate = date;
      this.lastDay = dayOf(Math.floor(date / 10_000), Math.floor(date / 100) % 100, date % 100);
    }
    return this.lastDay;
  }

  timeOf(tag: number): number {
    return this.has(tag) ? this.timeOfDayNs((this.starts[tag] as number) + 9) : Number.NaN;
  }

  /** The first time of day in the text before a message, or NaN. */
  timeWithin(start: number, end: number): number {
    const { bytes } = this;
    for (let at = start; at + 8 <= end; at++) {
      const timeNs = bytes[at + 2] === COLON ? this.timeOfDayNs(at) : Number.NaN;
      if (timeNs >= 0) {
        this.timeStart = at;
        return timeNs;
      }
    }
    return Number.NaN;
  }

  /** Hashes the letters in a piece of text, and ignores its digits. */
  hashLetters(start: number, end: number): number {
    let hash = 0;
    for (let at = start; at < end; at++) {
      const byte = this.bytes[at] as number;
      if (byte >= 65) hash = (hash * 31 + byte) & 0xffffff;
    }
    return hash;
  }

  private stop(end: number, isWhole: boolean): true {
    this.end = end;
    this.isWhole = isWhole;
    return true;
  }

  private timeOfDayNs(at: number): number {
    const { bytes } = this;
    if (bytes[at + 2] !== COLON || bytes[at + 5] !== COLON) return Number.NaN;
    const seconds = (this.digits(at, 2) * 60 + this.digits(at + 3, 2)) * 60 + this.digits(at + 6, 2);
    const mark = this.source[at + 8];
    this.hasFraction = (mark === '.' || mark === ',' || mark === ':') && isDigit(bytes[at + 9]);
    let fraction = 0;
    let places = 0;
    for (; this.hasFraction && places < 9 && isDigit(bytes[at + 9 + places]); places++)
      fraction = fraction * 10 + (bytes[at + 9 + places] as number) - 48;
    return seconds * 1e9 + fraction * (UNIT_NS[places] as number);
  }

  private digits(start: number, length: number): number {
    const { bytes } = this;
    if (start + length > bytes.length) return Number.NaN;
    let value = 0;
    for (let at = start; at < start + length; at++) {
      const digit = (bytes[at] as number) - 48;
      if (digit < 0 || digit > 9) return Number.NaN;
      value = value * 10 + digit;
    }
    return value;
  }

  private findDelimiter(at: number): boolean {
    if (this.source.startsWith(this.delimiter, at) && isDigit(this.bytes[at + this.delimiter.length])) return true;
    const found = DELIMITER.exec(this.source.slice(at, at + 20))?.[1];
    this.delimiter = found ?? this.delimiter;
    return found !== undefined;
  }
}
