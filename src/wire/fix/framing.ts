import { WireError } from '../wire-error.js';
import { Tag, tagName } from './tags.js';

export const SOH = '\x01';

/** Far above any request of a client's. */
export const BODY_BYTES_MAX = 16_384;

/** A field whose value is `undefined` is left out. */
export type Field = readonly [tag: number, value: string | number | undefined];

/** A message without its BodyLength and CheckSum. Each character stands for one byte. */
export interface FixMessage {
  readonly version: string;
  /** MsgType first. */
  readonly fields: readonly Field[];
}

const PRINTABLE = /^[ -~\xa0-\xff]+$/;
const BEGINNING = '8=FIX';
const OPENING = /^8=(FIXT?\.\d\.\d)\cA9=(\d{1,9})\cA/;
const OPENING_BYTES_MAX = '8=FIXT.1.1|9=123456789|'.length;
const TRAILER_BYTES = '10=000|'.length;
/** The 16 data fields of FIX 4.4, which include those of 4.2, by the tag of their length. They may hold any byte. */
const DATA_TAGS = new Map([
  [90, 91],
  [93, 89],
  [95, 96],
  [212, 213],
  [348, 349],
  [350, 351],
  [352, 353],
  [354, 355],
  [356, 357],
  [358, 359],
  [360, 361],
  [362, 363],
  [364, 365],
  [445, 446],
  [618, 619],
  [621, 622],
]);

export function isPrintable(text: string): boolean {
  return PRINTABLE.test(text);
}

/** For text that only people read. An id must never be altered, so framing refuses a bad one. */
export function printable(text: string): string {
  return text.replace(/[^ -~\xa0-\xff]/g, '?');
}

/** Adds the length and the checksum. No value can end its field early, or start another. */
export function frameFix({ version, fields }: FixMessage): string {
  let body = '';
  for (const [tag, value] of fields) {
    if (value === undefined) continue;
    if (!isPrintable(String(value))) throw new WireError(`${tagName(tag)} must be printable Latin-1 text, not empty`);
    body += `${tag}=${value}${SOH}`;
  }
  const summed = `8=${version}${SOH}9=${body.length}${SOH}${body}`;
  return `${summed}10=${checksumOf(summed)}${SOH}`;
}

/** Cuts a stream into messages, wherever its chunks end. It holds at most one message's worth between calls. */
export class FixDeframer {
  /** Messages passed over for a wrong checksum or a broken field. As FIX has it, the next number shows the gap. */
  garbledCount = 0;
  private rest = '';

  constructor(private readonly bodyBytesMax = BODY_BYTES_MAX) {}

  /** Throws where the end of a message cannot be found, after yielding all that came before. */
  *push(chunk: Buffer): Generator<FixMessage> {
    this.rest += chunk.toString('latin1');
    for (;;) {
      const opening = OPENING.exec(this.rest.slice(0, OPENING_BYTES_MAX));
      if (opening === null) {
        if (this.rest.length < OPENING_BYTES_MAX && BEGINNING.startsWith(this.rest.slice(0, BEGINNING.length))) return;
        throw new WireError('not FIX: a message starts with BeginString (8) and BodyLength (9)');
      }
      const bodyBytes = Number(opening[2]);
      if (bodyBytes > this.bodyBytesMax) {
        throw new WireError(`BodyLength (9) is ${bodyBytes}, above ${this.bodyBytesMax}`);
      }
      const bodyEnd = opening[0].length + bodyBytes;
      if (this.rest.length < bodyEnd + TRAILER_BYTES) return;
      const summed = this.rest.slice(0, bodyEnd);
      const trailer = /^\cA10=(\d{3})\cA$/.exec(this.rest.slice(bodyEnd - 1, bodyEnd + TRAILER_BYTES));
      if (trailer === null) throw new WireError('CheckSum (10) is not where BodyLength (9) says');
      this.rest = this.rest.slice(bodyEnd + TRAILER_BYTES);
      const fields = trailer[1] === checksumOf(summed) ? splitFields(summed.slice(opening[0].length)) : null;
      if (fields?.[0]?.[0] === Tag.MsgType) yield { version: opening[1] as string, fields };
      else this.garbledCount++;
    }
  }

  /** For after `push` has thrown: drops the bytes before the next place where a message may start. */
  skipGarbled(): void {
    this.garbledCount++;
    let start = this.rest.indexOf(BEGINNING, 1);
    if (start < 0) {
      start = Math.max(1, this.rest.length - BEGINNING.length);
      while (!BEGINNING.startsWith(this.rest.slice(start))) start++;
    }
    this.rest = this.rest.slice(start);
  }
}

function splitFields(body: string): Field[] | null {
  const fields: Field[] = [];
  const tagPattern = /([1-9]\d{0,8})=/y;
  for (let start = 0; start < body.length; ) {
    tagPattern.lastIndex = start;
    const tag = Number(tagPattern.exec(body)?.[1]);
    if (Number.isNaN(tag)) return null;
    const valueStart = tagPattern.lastIndex;
    const [previousTag = 0, length] = fields.at(-1) ?? [];
    const end = DATA_TAGS.get(previousTag) === tag ? valueStart + Number(length) : body.indexOf(SOH, valueStart);
    if (end < valueStart || body[end] !== SOH) return null;
    fields.push([tag, body.slice(valueStart, end)]);
    start = end + 1;
  }
  return fields;
}

function checksumOf(text: string): string {
  let sum = 0;
  for (let index = 0; index < text.length; index++) sum += text.charCodeAt(index);
  return String(sum % 256).padStart(3, '0');
}
