import { setFlagsFromString } from 'node:v8';

/**
 * For a process that makes many short runs. V8 sees a run's objects outlive one collection, and from then on makes
 * their like in the old generation, where they keep every finished run alive. Without that a run is a third faster.
 */
export function tuneEngineForShortRuns(): void {
  setFlagsFromString('--no-allocation-site-pretenuring');
}
