import { connect, type Socket } from 'node:net';
import type { Address, Env, LineFile, Link, LinkEvents } from '../env/env.js';
import { MILLISECOND_NS } from '../protocol/basics.js';
import { RealFile } from './real-file.js';

/** `setTimeout` treats a longer wait as no wait. */
const WAIT_MS_MAX = 0x7fff_ffff;
/** A smaller change of the machine's clock is ignored, so that two readings of one moment agree. */
const DRIFT_MS_MAX = 50;
/** A peer that has left this much unread is not reading. */
const UNSENT_BYTES_MAX = 16 << 20;
/** How long a closed connection has to send what is left, such as a logout. */
const LINGER_MS = 1000;

/** The machine's clock, TCP sockets and files. `nowNs` never goes back, whatever is done to the machine's clock. */
export class RealEnv implements Env {
  private readonly startedAt = process.hrtime.bigint();
  private knownOriginMs = 0;
  private readonly timers = new Set<NodeJS.Timeout>();
  private readonly sockets = new Set<Socket>();
  private readonly files: RealFile[] = [];
  private isClosed = false;

  /** Unless `isSynced`, writes to files stay in the operating system's cache. */
  constructor(private readonly isSynced = true) {}

  get nowNs(): number {
    return Number(process.hrtime.bigint() - this.startedAt);
  }

  /** A venue compares SendingTime with its own clock, so this follows any step of the machine's. */
  get originEpochMs(): number {
    const measuredMs = Date.now() - Math.floor(this.nowNs / MILLISECOND_NS);
    if (Math.abs(measuredMs - this.knownOriginMs) > DRIFT_MS_MAX) this.knownOriginMs = measuredMs;
    return this.knownOriginMs;
  }

  at(atNs: number, run: () => void): void {
    if (this.isClosed) return;
    const waitMs = Math.min(Math.max(0, Math.ceil((atNs - this.nowNs) / MILLISECOND_NS)), WAIT_MS_MAX);
    const timer = setTimeout(() => {
      this.timers.delete(timer);
      if (this.nowNs < atNs) this.at(atNs, run);
      // After a pause, what waits on the sockets is read before a peer is judged to have been silent.
      else setImmediate(() => this.isClosed || run());
    }, waitMs);
    this.timers.add(timer);
  }

  connect({ host = '127.0.0.1', port }: Address, events: LinkEvents<Buffer>): Link<Buffer> {
    const socket = connect({ host, port, noDelay: true });
    let error: string | undefined;
    let isOpen = true;
    this.sockets.add(socket);
    socket.on('connect', () => isOpen && events.opened());
    socket.on('data', (chunk) => isOpen && events.received(chunk));
    socket.on('error', ({ message }) => {
      error = message;
    });
    socket.on('close', () => {
      this.sockets.delete(socket);
      if (isOpen) events.closed(error);
    });
    return {
      write: (chunk) => void (socket.writableLength > UNSENT_BYTES_MAX ? socket.destroy() : socket.write(chunk)),
      close: () => {
        const timer = setTimeout(() => socket.destroy(), LINGER_MS).unref();
        isOpen = false;
        socket.once('close', () => clearTimeout(timer));
        if (socket.connecting) socket.destroy();
        else socket.end();
      },
    };
  }

  openFile(path: string): LineFile {
    const file = new RealFile(path, this.isSynced);
    this.files.push(file);
    return file;
  }

  /** Stops the timers, closes the files, and cuts each link that was not closed. Resolves once every socket has gone. */
  async close(): Promise<void> {
    this.isClosed = true;
    for (const timer of this.timers) clearTimeout(timer);
    for (const file of this.files.splice(0)) file.close();
    for (const socket of this.sockets) if (!socket.writableEnded) socket.destroy();
    await Promise.all([...this.sockets].map((socket) => new Promise((resolve) => socket.once('close', resolve))));
  }
}
