import type { WireId } from '../../protocol/basics.js';
import { WireError } from '../wire-error.js';

/**
 * `text` is padded with spaces on the right and `padLeft` on the left. `int` is unsigned and big-endian. `id` is an
 * `int` of 8 bytes that only names something, and is read as decimal text if a number cannot hold it.
 */
type FieldType = 'text' | 'padLeft' | 'int' | 'id';

/** A fixed-width message after its type byte: each field's type and width, in order. */
export type Layout = Readonly<Record<string, readonly [type: FieldType, bytes: number]>>;

export type Values<Shape extends Layout> = {
  readonly [Name in keyof Shape]: Shape[Name][0] extends 'int' ? number : Shape[Name][0] extends 'id' ? WireId : string;
};

const ASCII = /^[ -~]*$/;

/** Throws for a value that would not come back as it went in. */
export function pack<Shape extends Layout>(type: string, layout: Shape, values: Values<Shape>): Buffer {
  const parts = Object.entries(layout).map(([name, [fieldType, bytes]]) => {
    if (fieldType === 'int' || fieldType === 'id') return packInteger(name, values[name] as number, bytes);
    const value = values[name] as string;
    if (value.length > bytes || !ASCII.test(value) || value !== value.trim()) {
      throw new WireError(`${name} must be at most ${bytes} ASCII characters, with no space at either end`);
    }
    return Buffer.from(fieldType === 'text' ? value.padEnd(bytes) : value.padStart(bytes), 'latin1');
  });
  return Buffer.concat([Buffer.from(type, 'latin1'), ...parts]);
}

/** Bytes beyond the layout are passed over: later revisions of a message only add to its end. */
export function unpack<Shape extends Layout>(message: Buffer, layout: Shape): Values<Shape> {
  let end = 1;
  const entries = Object.entries(layout).map(([name, [fieldType, bytes]]) => {
    const start = end;
    end += bytes;
    if (end > message.length) throw new WireError(`the message ends before its ${name}`);
    if (fieldType === 'int') return [name, bytes === 4 ? message.readUInt32BE(start) : readLong(message, start, name)];
    if (fieldType === 'id') return [name, readId(message, start)];
    const text = message.toString('latin1', start, end);
    if (!ASCII.test(text)) throw new WireError(`${name} is not ASCII text`);
    return [name, text.trim()];
  });
  return Object.fromEntries(entries);
}

export function typeOf(message: Buffer): string {
  return message.toString('latin1', 0, 1);
}

function packInteger(name: string, value: number, bytes: number): Buffer {
  if (!Number.isSafeInteger(value) || value < 0 || (bytes === 4 && value > 0xffff_ffff)) {
    throw new WireError(`${name} cannot be ${value}`);
  }
  const long = Buffer.alloc(8);
  long.writeBigUInt64BE(BigInt(value));
  return long.subarray(8 - bytes);
}

function readId(message: Buffer, start: number): WireId {
  const value = message.readBigUInt64BE(start);
  return value <= Number.MAX_SAFE_INTEGER ? Number(value) : String(value);
}

function readLong(message: Buffer, start: number, name: string): number {
  const value = Number(message.readBigUInt64BE(start));
  if (!Number.isSafeInteger(value)) throw new WireError(`${name} is too large to hold exactly`);
  return value;
}
