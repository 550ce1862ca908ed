import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { inOrder } from './runner.js';

test('results come in order, and no more jobs are taken than there is room for', async () => {
  let taken = 0;
  function* jobs() {
    while (taken < 20) yield taken++;
  }
  const runner = { width: 3, run: (job: number) => sleep((7 * job) % 5, job), close: async () => {} };
  const results = [];
  for await (const result of inOrder(jobs(), runner)) {
    expect(taken).toBe(Math.min(20, result + 3));
    results.push(result);
  }
  expect(results).toEqual([...Array(20).keys()]);
});

test('a failure comes in its turn, and those behind it are dropped quietly', async () => {
  const run = (job: number) => (job === 0 ? sleep(5, job) : Promise.reject(new Error(`job ${job}`)));
  const results = inOrder([0, 1, 2], { width: 3, run, close: async () => {} });
  expect((await results.next()).value).toBe(0);
  await expect(results.next()).rejects.toThrow('job 1');
});
