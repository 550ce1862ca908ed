import type { VenueFrame } from '../../src/protocol/frames.js';
import type { Profile } from '../profiles/profile.js';

/** QuickFIX's rules. */
const SILENT_INTERVALS_TO_TEST = 1.2;
const SILENT_INTERVALS_MAX = 2.4;

/** In FIX the client's Logon sets the interval. A session reads its profile afresh each time that it looks at the clock. */
export function adoptHeartbeat(profile: Profile, heartbeatNs: number | undefined): void {
  if (heartbeatNs === undefined || heartbeatNs === profile.heartbeat) return;
  Object.assign(profile, { heartbeat: heartbeatNs, timeout: Math.ceil(SILENT_INTERVALS_MAX * heartbeatNs) });
}

/** A client that has fallen silent gets a TestRequest in place of the next heartbeat, and so a chance to answer. */
export function testIfSilent(frame: VenueFrame, profile: Profile, silentNs: number): VenueFrame {
  const isPlainBeat = frame.kind === 'heartbeat' && frame.testId === undefined && frame.seq > 0;
  if (!isPlainBeat || silentNs < SILENT_INTERVALS_TO_TEST * profile.heartbeat) return frame;
  return { kind: 'testRequest', seq: frame.seq };
}
