import { once } from 'node:events';
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { WireFrame, WireMessage } from '../../src/wire/messages.js';
import { WireError } from '../../src/wire/wire-error.js';
import type { RealTime } from './real-time.js';
import type { Arrival, VenueCodec } from './venue-codec.js';

/** The session behind a door. It hears only from a client that has shown its credentials. */
export interface Seat {
  taken(): void;
  heard(frame: ReturnType<Arrival['accept']>): void;
  left(): void;
}

export interface DoorSetup {
  readonly time: Pick<RealTime, 'act'>;
  readonly codec: VenueCodec;
  readonly loginTimeoutMs: number;
  note(text: string): void;
}

export const STRANGERS_MAX = 64;
/** Above the longest replay. */
const UNSENT_BYTES_MAX = 48 << 20;
/** How long a closed connection has to take what is still unsent. */
const LINGER_MS = 1000;
/** One connection has the process for this long before the timers and the others get their turn. */
const SLICE_MS = 5;

/** One port, with room for one client. It deals with everyone else, and with a client that floods or does not read. */
export class Door {
  private readonly server: Server;
  /** Every connection but the client's, oldest first. */
  private readonly strangers = new Set<Socket>();
  private client: Socket | null = null;

  constructor(
    private readonly setup: DoorSetup,
    private readonly seat: Seat,
  ) {
    this.server = createServer({ noDelay: true, allowHalfOpen: true }, (socket) => void this.attend(socket));
  }

  /** Tells one connection from the next. */
  get connection(): object | null {
    return this.client;
  }

  /** Returns the port. */
  async open(host: string, port: number): Promise<number> {
    await once(this.server.listen(port, host), 'listening');
    this.server.on('error', (error) => this.setup.note(error.message));
    return (this.server.address() as AddressInfo).port;
  }

  send(frame: WireFrame<WireMessage>): void {
    const { client } = this;
    if (client === null || client.destroyed) return;
    if (client.writableLength > UNSENT_BYTES_MAX) {
      this.setup.note('the client is not reading, and is cut off');
      client.destroy();
      return;
    }
    if (client.writableCorked === 0) {
      client.cork();
      process.nextTick(() => client.uncork());
    }
    client.write(this.setup.codec.encode(frame));
  }

  /** The seat hears nothing more of that connection. */
  hangUp(): void {
    if (this.client !== null) this.dismiss(this.client);
    this.client = null;
  }

  async close(): Promise<void> {
    for (const socket of this.strangers) socket.destroy();
    this.hangUp();
    if (this.server.listening) await once(this.server.close(), 'close');
  }

  private async attend(socket: Socket): Promise<void> {
    const { time, codec, note, loginTimeoutMs } = this.setup;
    const deadline = setTimeout(() => socket === this.client || socket.destroy(), loginTimeoutMs);
    const decode = codec.decoder();
    this.watch(socket);
    socket.on('error', () => {});
    socket.on('close', () => {
      clearTimeout(deadline);
      this.strangers.delete(socket);
    });
    try {
      let sliceEndMs = 0;
      for await (const chunk of socket.iterator({ destroyOnReturn: false })) {
        for (const arrival of decode(chunk)) {
          if (socket.writableEnded || socket.destroyed) break;
          this.take(socket, arrival);
          // Nothing more is read from a client until it has taken its answers.
          if (socket.writableNeedDrain) await drained(socket);
          if (performance.now() < sliceEndMs) continue;
          await nextTurn();
          sliceEndMs = performance.now() + SLICE_MS;
        }
        if (socket.writableEnded) break;
        await nextTurn();
      }
    } catch (error) {
      if (error instanceof WireError) note(`a connection is closed: ${error.message}`);
      else if (!socket.destroyed) time.act(() => rethrow(error));
    }
    this.dismiss(socket);
    if (socket !== this.client) return;
    this.client = null;
    time.act(() => this.seat.left());
  }

  private take(socket: Socket, arrival: Arrival): void {
    const { time, note } = this.setup;
    const rebuff = socket === this.client ? null : arrival.authenticate();
    if (rebuff !== null) {
      note(`a login is refused: ${rebuff.why}`);
      if (rebuff.reply !== undefined) socket.write(rebuff.reply);
      this.dismiss(socket);
      return;
    }
    const isNewClient = socket !== this.client;
    let flaw: unknown;
    time.act(() => {
      if (isNewClient) this.admit(socket);
      // A timer that was due may have ended the session.
      if (socket !== this.client) return;
      let frame: ReturnType<Arrival['accept']>;
      try {
        frame = arrival.accept();
      } catch (error) {
        flaw = error;
        return;
      }
      this.seat.heard(frame);
    });
    if (flaw !== undefined) throw flaw;
  }

  private admit(socket: Socket): void {
    this.strangers.delete(socket);
    if (this.client !== null) {
      this.hangUp();
      this.seat.left();
    }
    this.client = socket;
    this.seat.taken();
  }

  private dismiss(socket: Socket): void {
    if (socket.destroyed || socket.writableEnded) return;
    this.watch(socket);
    socket.end();
    // Closing with input unread would reset the connection, and could take the last message with it.
    socket.on('readable', () => void socket.read());
    const timer = setTimeout(() => socket.destroy(), LINGER_MS);
    socket.on('close', () => clearTimeout(timer));
  }

  /** The oldest makes room, so that idle connections cannot keep the client out. */
  private watch(socket: Socket): void {
    this.strangers.add(socket);
    for (const oldest of this.strangers) {
      if (this.strangers.size <= STRANGERS_MAX) return;
      this.strangers.delete(oldest);
      oldest.destroy();
    }
  }
}

function drained(socket: Socket): Promise<void> {
  return new Promise((resolve) => {
    const done = (): void => resolve(void socket.off('drain', done).off('close', done));
    socket.on('drain', done).on('close', done);
  });
}

function rethrow(error: unknown): never {
  throw error;
}
