import type { SessionRules } from '../protocol/venue-rules.js';
import { freshSessionMemory, type SessionMemory } from '../session/client-session.js';

/** A session's memory just after its first login. On FIX the two logons have taken the first number each way. */
export function loggedInSessionMemory({ kind }: SessionRules): SessionMemory {
  const nextSeq = kind === 'fix' ? 2 : 1;
  return { ...freshSessionMemory(), nextInSeq: nextSeq, nextOutSeq: nextSeq };
}
