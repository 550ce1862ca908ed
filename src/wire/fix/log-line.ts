import { type Field, type FixMessage, frameFix, printable } from './framing.js';
import { Tag } from './tags.js';
import { formatTime } from './values.js';

/** SecureData (90, 91) and the encrypted passwords of FIX 5.0 (1401 to 1404). */
const ENCRYPTED_TAGS = [90, 91, 1401, 1402, 1403, 1404];
const SECRET_TAGS = new Set([Tag.Password, Tag.NewPassword, Tag.RawDataLength, Tag.RawData, ...ENCRYPTED_TAGS]);
const FRAMING_TAGS = new Set<number>([Tag.BeginString, Tag.BodyLength, Tag.CheckSum]);

/**
 * One line of a log in QuickFIX's layout, `TIME : MESSAGE`, timed to the nanosecond. Secrets are left out, and no
 * value can pass for the start of another line or message. Write it as Latin-1, so that the checksum holds.
 */
export function fixLogLine(message: FixMessage, originEpochMs: number, atNs: number): string {
  const fields = message.fields
    .filter(([tag, value]) => value !== undefined && !SECRET_TAGS.has(tag) && !FRAMING_TAGS.has(tag))
    .map(([tag, value]): Field => [tag, printable(String(value)).replace(/(^|=)FIX(?=T?\.)/g, '$1F?X') || undefined]);
  return `${formatTime(originEpochMs, atNs, 9)} : ${frameFix({ version: message.version, fields })}\n`;
}
