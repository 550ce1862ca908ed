import type { SessionRules } from '../protocol/venue-rules.js';
import type { ClientSession, SessionMemory, SessionPort } from './client-session.js';
import { FixSession, type FixSessionOptions } from './fix-session.js';
import { StreamSession } from './stream-session.js';

/** The session layer that a venue with these rules needs. */
export function createSession(
  rules: SessionRules,
  port: SessionPort,
  memory: SessionMemory,
  options?: FixSessionOptions,
): ClientSession {
  return rules.kind === 'fix' ? new FixSession(rules, port, memory, options) : new StreamSession(rules, port, memory);
}
