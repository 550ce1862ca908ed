export default {
  testRunner: 'vitest',
  vitest: { configFile: 'vitest.mutation.config.js' },
  mutate: ['src/{orders,pacing,session}/*.ts', '!**/*.test.ts'],
  // The tests under src/ need nothing else, so nothing else is copied to the sandbox.
  ignorePatterns: ['/*', '!/src', '!/package.json', '!/tsconfig.json', '!/vitest.mutation.config.js'],
  reporters: ['clear-text', 'progress-append-only'],
  clearTextReporter: { logTests: false, reportTests: false, allowColor: false },
  // A time-out counts as a kill, so a busy machine must not cause one.
  timeoutMS: 60_000,
  incremental: true,
  incrementalFile: 'reports/mutation.json',
  thresholds: { high: 95, low: 90, break: 90 },
};
