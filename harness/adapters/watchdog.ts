import { threadId, Worker } from 'node:worker_threads';

/** Time is counted in ticks, so that a machine which was asleep or overloaded is not taken for a hang. */
export const TICKS_PER_LIMIT = 10;

// Cells of the memory that the two threads share.
const PULSE = 0;
const IS_IN_GATEWAY = 1;
const INTERRUPTIONS = 2;

/**
 * The second thread. It is text because it must run as it is from the sources and from the build. The inspector
 * reaches a worker only by way of the main thread, and names it by its title.
 */
const PROGRAM = `
const { Session } = await import('node:inspector');
const { workerData: { cells, tickMs, threadId } } = await import('node:worker_threads');
const method = 'Runtime.terminateExecution';
function interrupt() {
  Atomics.add(cells, ${INTERRUPTIONS}, 1);
  const session = new Session();
  const leave = () => setImmediate(() => session.disconnect());
  session.connectToMainThread();
  if (threadId === 0) return session.post(method, leave);
  session.on('NodeWorker.attachedToWorker', ({ params: { sessionId, workerInfo } }) => {
    if (Number(/\\d+/.exec(workerInfo.title)) !== threadId) return;
    session.post('NodeWorker.sendMessageToWorker', { sessionId, message: JSON.stringify({ id: 1, method }) });
  });
  session.on('NodeWorker.receivedMessageFromWorker', leave);
  session.post('NodeWorker.enable', { waitForDebuggerOnStart: false });
}
let [lastPulse, stillTicks] = [0, 0];
setInterval(() => {
  const pulse = Atomics.load(cells, ${PULSE});
  stillTicks = pulse === lastPulse && Atomics.load(cells, ${IS_IN_GATEWAY}) === 1 ? stillTicks + 1 : 0;
  lastPulse = pulse;
  if (stillTicks === ${TICKS_PER_LIMIT}) interrupt();
}, tickMs);
`;

/**
 * Breaks this thread out of a gateway's endless loop, from a second thread. Unlike `vm`'s timeout it costs nothing for
 * each call, and reaches a loop that comes after an `await`. The interrupted code is dropped: no `catch` or `finally` runs.
 */
export class Watchdog {
  private readonly cells = new Int32Array(new SharedArrayBuffer(3 * Int32Array.BYTES_PER_ELEMENT));

  constructor(tickMs: number) {
    const program = new URL(`data:text/javascript,${encodeURIComponent(PROGRAM)}`);
    new Worker(program, { workerData: { cells: this.cells, tickMs, threadId }, execArgv: [] }).unref();
  }

  get interruptions(): number {
    return Atomics.load(this.cells, INTERRUPTIONS);
  }

  /** This thread is alive. */
  pulse(isInGateway: boolean): void {
    this.cells[PULSE] = (this.cells[PULSE] as number) + 1;
    this.cells[IS_IN_GATEWAY] = isInGateway ? 1 : 0;
  }
}

const watchdogs = new Map<number, Watchdog>();

/** Gateways with the same limit share a thread. With no limit there is no watchdog. */
export function watchdogFor(limitMs: number): Watchdog | null {
  if (!Number.isFinite(limitMs)) return null;
  const watchdog = watchdogs.get(limitMs) ?? new Watchdog(limitMs / TICKS_PER_LIMIT);
  watchdogs.set(limitMs, watchdog);
  return watchdog;
}
