import { setFlagsFromString } from 'node:v8';

// For a command, never the library: flags hold for the whole process. They slow start-up, and change no result.

/**
 * V8 sees a run's objects outlive one collection, and from then on makes their like in the old generation, where they
 * keep every finished run alive. Without that, short runs are a third faster.
 */
export function tuneForManyRuns(): void {
  setFlagsFromString('--no-allocation-site-pretenuring');
}

/**
 * Messages come in more than the four shapes that V8 tells apart by default, and pass through many small functions.
 * Allowing for both saves a tenth of a long run. Short ones lose as much to the compiler.
 */
export function tuneForLongRuns(): void {
  tuneForManyRuns();
  setFlagsFromString('--max-valid-polymorphic-map-count=16');
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=1800');
}
