import { randomUUID } from 'node:crypto';
import { closeSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chunksOf, makeFolder } from './write-file.js';

const PENDING_LENGTH_MAX = 1 << 16;

/**
 * Collects the content of a file of any size in flat memory. The text goes to a temporary file that is unlinked as soon
 * as it is open, so a killed process leaves nothing behind.
 */
export class Spool implements Iterable<Uint8Array> {
  private pending = '';
  private descriptor: number | null = null;
  private writeError: unknown;

  /** `folder` is where the finished file will go. The system's folder for temporary files is often held in memory. */
  constructor(
    private readonly folder: string,
    private readonly encoding: BufferEncoding = 'utf8',
  ) {}

  /** An error is thrown only when the content is read. Thrown inside a gateway's call, it would fail the gateway. */
  write(text: string): void {
    this.pending += text;
    if (this.pending.length < PENDING_LENGTH_MAX) return;
    try {
      if (this.writeError === undefined) writeFileSync(this.descriptor ?? this.open(), this.pending, this.encoding);
    } catch (error) {
      this.writeError = error;
    }
    this.pending = '';
  }

  /** Discards the content, and frees the temporary file. */
  clear(): void {
    if (this.descriptor !== null) closeSync(this.descriptor);
    [this.pending, this.descriptor, this.writeError] = ['', null, undefined];
  }

  *[Symbol.iterator](): Generator<Uint8Array> {
    if (this.writeError !== undefined) throw this.writeError;
    if (this.descriptor !== null) yield* chunksOf(this.descriptor);
    yield Buffer.from(this.pending, this.encoding);
  }

  private open(): number {
    makeFolder(this.folder);
    const path = join(this.folder, `.${randomUUID()}.tmp`);
    this.descriptor = openSync(path, 'wx+');
    rmSync(path);
    return this.descriptor;
  }
}
