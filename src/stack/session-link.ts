import { connect, type Socket } from 'node:net';
import type { Endpoint } from '../driver/options.js';
import type { ClientFrame, VenueFrame } from '../protocol/frames.js';
import type { Notice } from '../protocol/notices.js';
import type { ClientSession, SessionPort } from '../session/client-session.js';
import type { ClientCodec, DecodedFrame } from '../wire/client-codec.js';
import type { ReadMessage } from '../wire/messages.js';
import { WireError } from '../wire/wire-error.js';

/** What a link needs of the driver. */
export interface LinkHost {
  readonly clock: { readonly nowNs: number };
  /** Runs something that may reach the gateway, and then stores what has changed. */
  turn(act: () => void): void;
  deliver(message: ReadMessage | Notice): void;
  /** Runs once the turn's changes are stored. */
  whenStored(act: () => void): void;
  wrote(frame: ClientFrame): void;
  complain(text: string): void;
}

/** A venue that has left this much unread is not reading. */
const UNSENT_BYTES_MAX = 16 << 20;
/** How long a logout has to get out. */
const LINGER_MS = 1000;

/** Puts a session on a TCP socket. */
export class Link {
  readonly session: ClientSession;
  private socket: Socket | null = null;

  constructor(
    private readonly endpoint: Endpoint,
    readonly codec: ClientCodec,
    createSession: (port: SessionPort) => ClientSession,
    private readonly host: LinkHost,
  ) {
    this.session = createSession({
      connect: () => this.connect(),
      write: (frame) => {
        this.write(codec.encode(frame, host.clock.nowNs));
        host.wrote(frame);
      },
      close: () => void this.close(),
      deliver: (message) => host.deliver(message),
    });
  }

  /** Resolves once all that was written has left. */
  close(): Promise<void> {
    const { socket } = this;
    this.socket = null;
    if (socket === null) return Promise.resolve();
    this.host.whenStored(() => (socket.connecting ? socket.destroy() : socket.end()));
    const timer = setTimeout(() => socket.destroy(), LINGER_MS);
    return new Promise((resolve) => socket.once('close', () => resolve(clearTimeout(timer))));
  }

  /** Sends nothing more, not even what the turn had written. */
  abort(): void {
    this.socket?.destroy();
    this.socket = null;
  }

  private write(bytes: Buffer): void {
    const { socket } = this;
    this.host.whenStored(() => {
      if (socket !== null && socket.writableLength > UNSENT_BYTES_MAX) socket.destroy();
      else socket?.write(bytes);
    });
  }

  private connect(): void {
    const { host, session } = this;
    const socket = connect({ host: this.endpoint.host ?? '127.0.0.1', port: this.endpoint.port, noDelay: true });
    const decode = this.codec.decoder();
    const turn = (act: () => void): void => (socket === this.socket ? host.turn(act) : undefined);
    this.socket = socket;
    socket.on('connect', () => turn(() => session.opened(host.clock.nowNs)));
    socket.on('error', (error) => turn(() => host.complain(error.message)));
    socket.on('close', () =>
      turn(() => {
        this.socket = null;
        if (socket.bytesWritten > 0 && socket.bytesRead === 0)
          host.complain('the login was not answered; check the credentials');
        session.closed(host.clock.nowNs);
      }),
    );
    let drainedAtNs: number | undefined;
    socket.on('data', (chunk) => {
      const waitedNs = drainedAtNs === undefined ? 0 : host.clock.nowNs - drainedAtNs;
      const frames = decode(chunk, host.clock.nowNs)[Symbol.iterator]();
      for (let hasMore = true; hasMore && socket === this.socket && !socket.destroyed; ) {
        turn(() => {
          hasMore = this.readNext(socket, frames);
          if (!hasMore && !socket.destroyed) session.drained(waitedNs);
        });
      }
      drainedAtNs = host.clock.nowNs;
    });
  }

  private readNext(socket: Socket, frames: Iterator<DecodedFrame>): boolean {
    try {
      const { done, value: frame } = frames.next();
      if (done) return false;
      if (frame.kind === 'garbled') {
        this.host.complain('a garbled message is ignored; the next sequence number will show what to ask for again');
        return true;
      }
      if (frame.kind === 'loginRejected') this.host.complain(`login refused: ${frame.text ?? 'by the venue'}`);
      else if (frame.text) this.host.complain(`the venue says: ${frame.text}`);
      // A session looks at a frame's number, and hands its message on as it is.
      this.session.frame(frame as VenueFrame, this.host.clock.nowNs);
      return true;
    } catch (error) {
      if (!(error instanceof WireError)) throw error;
      this.host.complain(error.message);
      socket.destroy();
      return false;
    }
  }
}
