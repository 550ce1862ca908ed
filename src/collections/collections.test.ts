import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DueHeap } from './due-heap.js';
import { IdMap } from './id-map.js';
import { Queue } from './queue.js';
import { SwapSet } from './swap-set.js';

function forAllSteps(step, maxLength, check) {
  fc.assert(fc.property(fc.array(step, { maxLength, size: 'max' }), check), { seed: 1, numRuns: 60 });
}

test('a queue behaves as an array', () => {
  const verb = fc.oneof({ weight: 40, arbitrary: fc.constantFrom('push', 'push', 'shift') }, fc.constant('clear'));
  forAllSteps(verb, 100, (verbs) => {
    const [queue, model] = [new Queue(), []];
    for (const [item, call] of verbs.entries()) {
      if (call === 'push') model.push(item);
      if (call === 'clear') model.length = 0;
      expect(queue[call](item)).toBe(call === 'shift' ? model.shift() : undefined);
      const ends = [-1, 0, model.length - 1, model.length];
      expect([[...queue], ends.map((at) => queue.at(at))]).toEqual([model, ends.map((at) => model[at])]);
    }
  });
});

test('an id map behaves as a Map, for ids in a row, ids that collide and ids of any other kind', () => {
  const colliding = fc.tuple(fc.nat(3), fc.nat(8)).map(([low, high]) => low + 64 * high);
  const id = fc.oneof(fc.nat(300), colliding, fc.constantFrom(-1, 1.5, 1 << 30, 2 ** 40, '1', 'A', '', Number.NaN));
  forAllSteps(fc.tuple(fc.constantFrom('set', 'set', 'delete'), id), 300, (steps) => {
    const [map, model] = [new IdMap(), new Map()];
    for (const [value, [call, key]] of steps.entries()) {
      for (const each of [map, model]) each[call](key, value);
      expect(map.size).toBe(model.size);
    }
    expect(steps.map(([, key]) => map.get(key))).toEqual(steps.map(([, key]) => model.get(key)));
    expect(new Map(map.entries())).toEqual(model);
  });
});

test('a due heap gives the earliest item through any moves and removals', () => {
  forAllSteps(fc.tuple(fc.nat(15), fc.option(fc.nat(30), { freq: 4 })), 100, (steps) => {
    const items = Array.from({ length: 16 }, () => ({ dueAtNs: 0, heapIndex: -1 }));
    const [heap, model] = [new DueHeap(), new Map()];
    const times = () => [...model.values()].sort((a, b) => a - b);
    for (const [index, dueAtNs] of steps) {
      heap[dueAtNs === null ? 'remove' : 'set'](items[index], dueAtNs);
      model[dueAtNs === null ? 'delete' : 'set'](items[index], dueAtNs);
      expect(model.get(heap.first)).toBe(times()[0]);
      expect(heap.firstDueAtNs).toBe(times()[0] ?? Number.POSITIVE_INFINITY);
    }
    expect(heap.all().map((item) => model.get(item))).toEqual(times());
  });
});

test('a due heap breaks ties by rank', () => {
  const heap = new DueHeap();
  for (const rank of [3, 0, 4, 1, 2]) heap.set({ dueAtNs: 0, heapIndex: -1, rank }, 7);
  const sorted = heap.all();
  expect(sorted.map(({ rank }) => rank)).toEqual([0, 1, 2, 3, 4]);
  for (const item of sorted) {
    expect(heap.first).toBe(item);
    heap.remove(item);
  }
});

test('a swap set behaves as a Set', () => {
  forAllSteps(fc.tuple(fc.constantFrom('add', 'delete'), fc.nat(5)), 30, (steps) => {
    const items = Array.from({ length: 6 }, () => ({ setIndex: -1 }));
    const [set, model] = [new SwapSet(), new Set()];
    for (const [call, index] of steps) for (const each of [set, model]) each[call](items[index]);
    expect(items.map((item) => set.has(item))).toEqual(items.map((item) => model.has(item)));
    expect(set.items.map((item) => items.indexOf(item)).sort()).toEqual(
      [...model].map((item) => items.indexOf(item)).sort(),
    );
  });
});
