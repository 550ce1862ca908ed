import type { Profile } from '../venue/profiles/profile.js';

/** QuickFIX's rule. */
const SILENT_INTERVALS_MAX = 2.4;

/** In FIX the client's Logon sets the interval. A session reads its profile afresh each time that it looks at the clock. */
export function adoptHeartbeat(profile: Profile, heartbeatNs: number | undefined): void {
  if (heartbeatNs === undefined || heartbeatNs === profile.heartbeat) return;
  Object.assign(profile, { heartbeat: heartbeatNs, timeout: Math.ceil(SILENT_INTERVALS_MAX * heartbeatNs) });
}
