import {
  closeSync,
  constants,
  fstatSync,
  fsyncSync,
  ftruncateSync,
  openSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import type { LineFile } from '../env/env.js';

const NEWLINE = 0x0a;
const { O_APPEND, O_CREAT, O_DSYNC = 0, O_RDWR, O_TRUNC } = constants;

/** A `LineFile` on the machine's disk. */
export class RealFile implements LineFile {
  private fd: number;
  private wholeBytes = 0;

  constructor(
    private readonly path: string,
    private readonly isSynced: boolean,
  ) {
    this.fd = this.open(path, 0);
    this.syncFolder();
  }

  get isEmpty(): boolean {
    return fstatSync(this.fd).size === 0;
  }

  *read(): Generator<string> {
    const bytes = readFileSync(this.path);
    this.wholeBytes = bytes.lastIndexOf(NEWLINE) + 1;
    for (let start = 0; start < this.wholeBytes; ) {
      const end = bytes.indexOf(NEWLINE, start);
      yield bytes.toString('utf8', start, end);
      start = end + 1;
    }
  }

  cutTornLine(): void {
    ftruncateSync(this.fd, this.wholeBytes);
  }

  append(line: string): void {
    writeFileSync(this.fd, line);
  }

  replace(lines: readonly string[]): void {
    const draft = `${this.path}.draft`;
    const fd = this.open(draft, O_TRUNC);
    writeFileSync(fd, lines.join(''));
    renameSync(draft, this.path);
    closeSync(this.fd);
    this.fd = fd;
    this.syncFolder();
  }

  close(): void {
    closeSync(this.fd);
  }

  private open(path: string, flags: number): number {
    return openSync(path, O_RDWR | O_CREAT | O_APPEND | flags | (this.isSynced ? O_DSYNC : 0), 0o600);
  }

  private syncFolder(): void {
    if (!this.isSynced) return;
    const fd = openSync(dirname(this.path), 'r');
    fsyncSync(fd);
    closeSync(fd);
  }
}
