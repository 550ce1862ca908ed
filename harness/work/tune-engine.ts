import { setFlagsFromString } from 'node:v8';

/** For a process that will simulate a great deal. It slows start-up, and changes no result. */
export function tuneEngine(): void {
  // V8 sees a run's objects outlive one collection, and from then on makes their like in the old generation, where
  // they keep every finished run alive. Without that, short runs are a third faster.
  setFlagsFromString('--no-allocation-site-pretenuring');
  // Messages come in more than the four shapes that V8 tells apart by default, and pass through many small functions.
  // Together these two save a tenth.
  setFlagsFromString('--max-valid-polymorphic-map-count=16');
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=1800');
}
