import type { Observer } from '../facts/events.js';

type Hook = (...args: never[]) => void;

/** One observer that passes each event to `first`, and then to `second`. */
export function combineObservers(first: Observer, second: Observer): Observer {
  const hooks: Record<string, Hook> = { ...first };
  for (const [name, hook] of Object.entries<Hook>({ ...second })) {
    const earlier = hooks[name];
    hooks[name] = (...args) => {
      earlier?.(...args);
      hook(...args);
    };
  }
  return hooks;
}
