import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{src,harness,examples,docs}/**/*.test.ts'],
    // Those need system packages or outside data, and have scripts of their own.
    exclude: ['**/node_modules/**', '**/*.system.test.ts', '**/*.acceptance.test.ts'],
    testTimeout: 120_000,
    // The default leaves a core idle, which on a small CI machine is half of them.
    maxWorkers: '100%',
    coverage: {
      include: ['src/**/*.ts'],
      exclude: ['**/*.test.ts', '**/testing/**'],
      reporter: ['text-summary', 'json'],
      thresholds: { lines: 95 },
    },
  },
});
