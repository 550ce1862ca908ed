import { defineConfig } from 'vitest/config';

export default defineConfig({ test: { include: ['{src,harness}/**/*.acceptance.test.ts'], testTimeout: 120_000 } });
