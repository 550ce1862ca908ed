/** Time and timers. */
export interface Clock {
  readonly nowNs: number;
  /** Calls `run` once, at or after that time. */
  at(atNs: number, run: () => void): void;
}

/** The writing end of one connection. No call on it calls back at once. */
export interface Link<Out> {
  write(message: Out): void;
  /** Ends the connection, or the attempt to make it, after what was written. Its events stop. */
  close(): void;
}

/** The reading end of one connection. */
export interface LinkEvents<In> {
  opened(): void;
  received(message: In): void;
  /** The other end closed the connection, or it was lost or never made. `error` says why, if that is known. */
  closed(error?: string): void;
}

export interface Address {
  /** Loopback, if left out. */
  readonly host?: string | undefined;
  readonly port: number;
}

/** A file of lines, which a crash at any moment leaves whole but for a torn last line. */
export interface LineFile {
  readonly isEmpty: boolean;
  /** The lines that were written to their end. Nothing was done on the strength of a torn one. */
  read(): Iterable<string>;
  /** Removes a torn last line, so that the next line is not joined to it. Call it after `read`. */
  cutTornLine(): void;
  /** Returns once the line is safe. Each line ends in its own newline. */
  append(line: string): void;
  /** Puts these in place of all the lines, all or nothing. */
  replace(lines: readonly string[]): void;
}

/** All that a process knows of the outside: time, connections and files. It is either real or simulated. */
export interface Env extends Clock {
  /** When `nowNs` was 0, in milliseconds since 1970. */
  readonly originEpochMs: number;
  connect(address: Address, events: LinkEvents<Buffer>): Link<Buffer>;
  /** Makes the file if there is none. */
  openFile(path: string): LineFile;
}
