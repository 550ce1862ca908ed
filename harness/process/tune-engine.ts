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
  // Left alone, the heap grows to four times what is live. Twice costs no time, and saves a third of the memory.
  setFlagsFromString('--heap-growing-percent=100');
}

/** With a worker on every core, a collection that waits for helper threads is slower than one that does not. */
export function tuneForBusyCores(): void {
  setFlagsFromString('--no-parallel-scavenge');
}
