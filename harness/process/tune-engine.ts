import { setFlagsFromString } from 'node:v8';

// Only a command calls these, never the library, because V8's flags hold for the whole process. They change no result.
// They are undocumented, so each stays only while it is measured to help. The figures are for Node 20.

/**
 * When a run's objects outlive one collection, V8 starts to allocate such objects in the old generation, where they
 * keep every finished run alive. Turning that off saves a tenth of a fuzz campaign's CPU time.
 */
export function tuneForManyRuns(): void {
  setFlagsFromString('--no-allocation-site-pretenuring');
}

/** The first two flags save about 4% each in a long run. A short run loses as much to the compiler. */
export function tuneForLongRuns(): void {
  tuneForManyRuns();
  // Messages come in more than the four shapes that V8 tells apart by default.
  setFlagsFromString('--max-valid-polymorphic-map-count=16');
  // A message passes through more small functions than V8 inlines by default.
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=1800');
  // By default the heap grows to four times what is live. Twice costs no time, and saves a fifth of the memory.
  setFlagsFromString('--heap-growing-percent=100');
}
