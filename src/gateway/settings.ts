import type { DetectorSettings } from '../pacing/ack-latency-detector.js';
import type { PacingSettings } from '../pacing/pacer.js';
import { SECOND_NS } from '../protocol/basics.js';
import type { VenueRules } from '../protocol/venue-rules.js';

export interface GatewaySettings extends PacingSettings {
  /** Position limits, per symbol. */
  readonly maxLong: number;
  readonly maxShort: number;
  readonly detector: Partial<DetectorSettings> | 'off';
  /** How long an answer may take before the gateway asks again. */
  readonly answerTimeoutNs: number;
  /** How often to query a venue that can lose a report and has no drop copy to show it. */
  readonly pollIntervalNs: number;
  /** How many closed orders it remembers. A report on an older one is a break. */
  readonly closedOrdersKept: number;
}

/** The limits have no default: a gateway must be told how much it may lose. */
export type GatewayOptions = Pick<GatewaySettings, 'maxLong' | 'maxShort'> & {
  readonly [Key in keyof GatewaySettings]?: GatewaySettings[Key] | undefined;
};

/** Above this the bucket's nano-tokens would no longer be exact. */
export const BURST_MAX = 1_000_000;

export class SettingsError extends RangeError {
  override readonly name = 'SettingsError';
}

export function resolveSettings(options: GatewayOptions, rules: VenueRules): GatewaySettings {
  const burst = options.burst ?? 100;
  const settings: GatewaySettings = {
    maxLong: options.maxLong,
    maxShort: options.maxShort,
    rate: options.rate ?? 1000,
    burst,
    cancelReserve: options.cancelReserve ?? Math.min(1, burst - 1),
    window: options.window ?? 'published',
    detector: options.detector ?? (rules.throttlesSilently ? {} : 'off'),
    // Where nothing is lost, a slow answer is a queue, and asking again would only lengthen it.
    answerTimeoutNs: options.answerTimeoutNs ?? (rules.losesMessages ? SECOND_NS : 5 * SECOND_NS),
    pollIntervalNs: options.pollIntervalNs ?? 5 * SECOND_NS,
    closedOrdersKept: options.closedOrdersKept ?? 50_000,
  };
  const unknown = Object.keys(options).find((name) => !Object.hasOwn(settings, name));
  if (unknown !== undefined) {
    throw new SettingsError(`there is no setting ${unknown}; there are ${Object.keys(settings).join(', ')}`);
  }
  check(settings);
  return settings;
}

function check(settings: GatewaySettings): void {
  requireWhole('maxLong', settings.maxLong, 0);
  requireWhole('maxShort', settings.maxShort, 0);
  requireWhole('burst', settings.burst, 1, BURST_MAX);
  requireWhole('cancelReserve', settings.cancelReserve, 0, settings.burst - 1);
  requireWhole('answerTimeoutNs', settings.answerTimeoutNs, 1);
  requireWhole('pollIntervalNs', settings.pollIntervalNs, 1);
  requireWhole('closedOrdersKept', settings.closedOrdersKept, 1);
  if (typeof settings.window === 'object') {
    requireWhole('window.limit', settings.window.limit, 1);
    requireWhole('window.perNs', settings.window.perNs, 1);
  } else if (settings.window !== 'published' && settings.window !== 'off') {
    throw new SettingsError(`window must be 'published', 'off' or { limit, perNs }, not ${settings.window}`);
  }
  if (typeof settings.detector !== 'object' && settings.detector !== 'off') {
    throw new SettingsError(`detector must be 'off' or an object of its settings, not ${settings.detector}`);
  }
  if (!(settings.rate > 0 && Number.isFinite(settings.rate))) {
    throw new SettingsError(`rate must be a number above 0, not ${settings.rate}`);
  }
}

function requireWhole(name: string, value: number, least: number, most = Number.MAX_SAFE_INTEGER): void {
  if (Number.isSafeInteger(value) && value >= least && value <= most) return;
  const range = most === Number.MAX_SAFE_INTEGER ? `${least} or more` : `from ${least} to ${most}`;
  throw new SettingsError(`${name} must be a whole number, ${range}, not ${value}`);
}
