import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['src/{orders,pacing,session}/**/*.test.ts'],
    exclude: ['**/*.system.test.ts', '**/*.acceptance.test.ts'],
    // One worker for all the files of a mutant's run: starting it costs more than the tests do.
    isolate: false,
  },
});
