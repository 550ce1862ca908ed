import fc from 'fast-check';
import { expect, test } from 'vitest';
import { WindowCounter } from './window-counter.js';

const counted = (...sends) => countedOn(false, ...sends);

function countedOn(overtakes, ...sends) {
  const counter = new WindowCounter(4, 100, { maxNs: 50, overtakes });
  for (const [index, [weight, atNs]] of sends.entries()) counter.count(index + 1, weight, atNs);
  return counter;
}

const fitTimes = (counter) => [1, 2, 3, 4, 5].map((weight) => counter.fitsAtNs(weight));

test('an unanswered send keeps its weight for the longest travel and then a window', () => {
  expect(fitTimes(counted([2, 0], [1, 10]))).toEqual([0, 150, 150, 160, 160]);
});

test('an answer frees that send and those before it a window later, and never later than before', () => {
  const counter = counted([1, 0], [1, 10], [1, 20], [1, 30]);
  counter.arrived(2, 40);
  counter.arrived(1, 45);
  expect(fitTimes(counter)).toEqual([140, 140, 170, 180, 180]);
  counter.arrived(4, 75);
  expect(fitTimes(counter)).toEqual([140, 140, 170, 175, 175]);
});

test('where requests overtake, an answer frees that send alone, and an unanswered one holds up no other', () => {
  const counter = countedOn(true, [1, 0], [1, 10], [1, 20], [1, 30]);
  counter.arrived(3, 25);
  counter.arrived(3, 28);
  counter.arrived(9, 28);
  expect(fitTimes(counter)).toEqual([125, 150, 160, 180, 180]);
  counter.arrived(4, 55);
  counter.arrived(1, 60);
  expect(fitTimes(counter)).toEqual([125, 155, 155, 160, 160]);
  const restored = countedOn(true);
  restored.load(counter.save());
  for (const each of [counter, restored]) each.arrived(2, 60);
  expect([counter.save().length, restored.save()]).toEqual([4, counter.save()]);
});

test('sends that have left the window are dropped, and answers still find the rest', () => {
  const counter = counted([1, 0], [1, 0]);
  counter.arrived(1, 0);
  counter.count(3, 4, 150);
  counter.arrived(3, 160);
  expect([counter.save().length, counter.fitsAtNs(1)]).toEqual([1, 260]);
});

test('the weight of a dropped send is free again', () => {
  expect(fitTimes(counted([3, 0], [1, 150]))).toEqual([0, 0, 0, 300, 300]);
});

test('a saved counter is a copy, and goes on where it left off', () => {
  const [counter, restored] = [counted([2, 0], [2, 10]), counted()];
  const saved = counter.save();
  restored.load(saved);
  for (const each of [counter, restored]) each.arrived(1, 20);
  expect([fitTimes(restored), saved[0].freeAtNs]).toEqual([[120, 120, 160, 160, 160], 150]);
});

test.each([false, true])(
  'under any jitter, no window at the venue holds more than the limit (overtakes: %s)',
  (overtakes) => {
    const send = fc.record({
      weight: fc.integer({ min: 1, max: 3 }),
      gapNs: fc.nat(20),
      travelNs: fc.nat(50),
      answerNs: fc.option(fc.nat(30)),
    });
    const property = fc.property(fc.array(send, { maxLength: 40, size: 'max' }), (sends) => {
      const counter = new WindowCounter(6, 100, { maxNs: 50, overtakes });
      const arrivals = [];
      const answers = [];
      let nowNs = 0;
      for (const [index, { weight, gapNs, travelNs, answerNs }] of sends.entries()) {
        nowNs += gapNs;
        answers.sort((a, b) => a.atNs - b.atNs);
        while (answers[0]?.atNs <= Math.max(nowNs, counter.fitsAtNs(weight))) {
          const answer = answers.shift();
          nowNs = Math.max(nowNs, answer.atNs);
          counter.arrived(answer.index, answer.atNs);
        }
        nowNs = Math.max(nowNs, counter.fitsAtNs(weight));
        counter.count(index, weight, nowNs);
        const atNs = Math.max(nowNs + travelNs, overtakes ? 0 : (arrivals.at(-1)?.atNs ?? 0));
        arrivals.push({ atNs, weight });
        if (answerNs !== null) answers.push({ index, atNs: atNs + answerNs });
      }
      const windowTo = (endNs) => arrivals.filter(({ atNs }) => atNs > endNs - 100 && atNs <= endNs);
      return arrivals.every(({ atNs }) => windowTo(atNs).reduce((sum, { weight }) => sum + weight, 0) <= 6);
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  },
);
