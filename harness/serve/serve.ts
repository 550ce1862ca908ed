import { join } from 'node:path';
import { MILLISECOND_NS, SECOND_NS } from '../../src/protocol/basics.js';
import type { VenueRules } from '../../src/protocol/venue-rules.js';
import { fixVersionOf, type Protocol } from '../../src/wire/protocols.js';
import type { NotChecked } from '../checks/checks.js';
import { InputError } from '../formats/input-error.js';
import { slug } from '../formats/text.js';
import type { Violation } from '../invariants/invariant.js';
import type { Metrics } from '../scenario/metric-names.js';
import { DEFAULT_SEED, type Scenario, type Step } from '../scenario/scenario.js';
import { credentialsFor } from './credentials.js';
import type { DoorSetup } from './door.js';
import { DropCopySeat } from './drop-copy-seat.js';
import { FixCodec } from './fix-codec.js';
import { liveProblems, protocolOf } from './live-scenario.js';
import { LiveWorld } from './live-world.js';
import { OuchCodec } from './ouch-codec.js';
import { RealTime } from './real-time.js';
import { type RunTimes, shortfallsOf } from './shortfalls.js';
import { TradingSeat } from './trading-seat.js';
import type { VenueCodec } from './venue-codec.js';
import { WireLog } from './wire-log.js';

export interface ServeOptions {
  /** The folder for the logs. */
  readonly out: string;
  readonly protocol?: Protocol | undefined;
  readonly host?: string | undefined;
  /** 0, the default, takes a free one. */
  readonly port?: number | undefined;
  readonly dropCopyPort?: number | undefined;
  readonly user?: string | undefined;
  readonly password?: string | undefined;
  readonly compId?: string | undefined;
  readonly seed?: number | undefined;
  readonly jitterNs?: number | undefined;
  /** From the first login; the scenario's duration, if left out. */
  readonly durationNs?: number | undefined;
  /** How long a run with a duration waits for the first login; 30 s, if left out. */
  readonly waitNs?: number | undefined;
  readonly loginTimeoutMs?: number | undefined;
  /** Is told of logins, refusals and disconnects. */
  readonly note?: ((text: string, atNs: number) => void) | undefined;
}

export interface Verdict {
  readonly ok: boolean;
  /** Nothing was violated, and the run has `shortfalls`. */
  readonly isInconclusive: boolean;
  /** Why the run did not test what it was meant to, such as a client that left early. */
  readonly shortfalls: readonly string[];
  readonly violations: readonly Violation[];
  readonly metrics: Partial<Metrics>;
  readonly notChecked: readonly NotChecked[];
  /** The indexes of the steps that found nothing to act on, or whose time had not come. */
  readonly idleSteps: readonly number[];
  readonly log: string;
  /** `null` if no client listened to the drop copy. */
  readonly dropCopyLog: string | null;
  /** What the client got away with, and another venue may refuse. */
  readonly warnings: readonly string[];
}

export interface Serving {
  readonly protocol: Protocol;
  readonly port: number;
  readonly dropCopyPort: number | null;
  /** What the venue publishes. */
  readonly rules: VenueRules;
  /** How long it waits for the first login; `null` if it waits until it is stopped. */
  readonly waitNs: number | null;
  /** Resolves when the time is up, or after `stop`. */
  readonly verdict: Promise<Verdict>;
  /** For a test that steers the venue itself: runs at once, in the venue's time. */
  act(action: (world: LiveWorld) => void): void;
  stop(): Promise<Verdict>;
}

const DEFAULT_JITTER_NS = 250 * MILLISECOND_NS;
const DEFAULT_WAIT_NS = 30 * SECOND_NS;
const LOGIN_TIMEOUT_MS = 10_000;

/** Runs a scenario's venue in real time, behind a trading port and a drop-copy port. */
export async function serve(scenario: Scenario, options: ServeOptions): Promise<Serving> {
  const { host = '127.0.0.1', port = 0, seed = scenario.seed ?? DEFAULT_SEED, jitterNs = DEFAULT_JITTER_NS } = options;
  const {
    dropCopyPort = port && port + 1,
    durationNs = scenario.duration,
    loginTimeoutMs = LOGIN_TIMEOUT_MS,
    waitNs = DEFAULT_WAIT_NS,
  } = options;
  const protocol = protocolOf(scenario, options.protocol);
  const credentials = credentialsFor(host, protocol, options);
  for (const { path, message } of liveProblems(scenario, protocol))
    throw new InputError(`${path.join('.')}: ${message}`);
  let end = (): void => {};
  let fail = (_error: unknown): void => {};
  const ended = new Promise<void>((resolve, reject) => {
    [end, fail] = [resolve, reject];
  });
  const time = new RealTime(() => logs.forEach((one) => void one.flush()), fail);
  const world = new LiveWorld(scenario, time, { protocol, seed, jitterNs });
  const stem = join(options.out, `${slug(scenario.name ?? 'serve')}-${time.originEpochMs}`);
  const log = new WireLog(`${stem}.log`, time);
  const copyLog = world.rules.dropCopyLagNs === null ? null : new WireLog(`${stem}.drop-copy.log`, time);
  const logs = copyLog === null ? [log] : [log, copyLog];
  const warnings = new Set<string>();
  const fixCodec = (to: WireLog): VenueCodec =>
    new FixCodec({ time, credentials, warnings, log: to }, fixVersionOf(protocol));
  const doorSetup = (codec: VenueCodec, prefix = ''): DoorSetup => {
    return { time, codec, loginTimeoutMs, note: (text) => options.note?.(prefix + text, time.clock.nowNs) };
  };
  const codec =
    protocol === 'ouch' ? new OuchCodec({ time, credentials, warnings, log }, world.describer.factsOf) : fixCodec(log);
  const dropCopy = copyLog && new DropCopySeat(doorSetup(fixCodec(copyLog), 'drop copy: '), time.clock);
  let startedAtNs: number | undefined;
  const trading = new TradingSeat(doorSetup(codec), world, dropCopy, () => {
    if (startedAtNs !== undefined) return;
    startedAtNs = time.clock.nowNs;
    world.start();
    if (durationNs !== undefined) time.clock.at(time.clock.nowNs + durationNs, () => end());
  });
  const close = async (): Promise<void> => {
    time.stop();
    await Promise.all([trading.door.close(), dropCopy?.door.close()]);
    for (const one of logs) one.close();
  };
  try {
    const ports = {
      port: await trading.door.open(host, port),
      dropCopyPort: (await dropCopy?.door.open(host, dropCopyPort)) ?? null,
    };
    for (const one of logs) one.open();
    if (durationNs !== undefined) {
      time.act(() => time.clock.at(time.clock.nowNs + waitNs, () => startedAtNs === undefined && end()));
    }
    const verdict = ended
      .then(() => ({
        ...judge(scenario, world, trading, { startedAtNs, durationNs, jitterNs }),
        log: log.path,
        dropCopyLog: copyLog?.isEmpty === false ? copyLog.path : null,
        warnings: [
          ...warnings,
          ...[...world.venue.refusedInstructions].map((text) => `a request was refused: ${text}`),
        ],
      }))
      .finally(close);
    const stop = (): Promise<Verdict> => {
      time.act(end);
      return verdict;
    };
    return {
      protocol,
      ...ports,
      rules: world.rules,
      waitNs: durationNs === undefined ? null : waitNs,
      verdict,
      stop,
      act: (action) => time.act(() => action(world)),
    };
  } catch (error) {
    await close();
    throw error;
  }
}

function judge(
  scenario: Scenario,
  world: LiveWorld,
  client: TradingSeat,
  times: RunTimes,
): Omit<Verdict, 'log' | 'dropCopyLog' | 'warnings'> {
  world.checks.finish(false);
  // With no client, an expectation that fails says nothing of any gateway.
  if (scenario.expect !== undefined && times.startedAtNs !== undefined) world.expect(scenario.expect);
  const idle = world.script.idleSteps.map((index) => world.steps[index] as Step);
  if (idle.some((step) => step.expect !== undefined))
    world.checks.skip('expect', 'the run ended before a step with one');
  const { violations } = world.checks;
  const metrics = world.checks.metrics();
  const idleSteps = idle.map((step) => scenario.steps?.indexOf(step) ?? -1);
  const shortfalls = shortfallsOf(scenario, world, client, times);
  const isInconclusive = violations.length === 0 && shortfalls.length > 0;
  return {
    ok: violations.length === 0 && !isInconclusive,
    isInconclusive,
    shortfalls,
    violations,
    metrics,
    notChecked: world.checks.notChecked,
    idleSteps,
  };
}
