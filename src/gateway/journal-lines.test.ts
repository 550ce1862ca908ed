import { expect, test } from 'vitest';
import { JournalError, parseJournal } from './journal-lines.js';
import { Rig, readBack } from './testing/rig.js';

function journalLines() {
  const rig = new Rig();
  rig.working('a "quoted"\nname');
  return rig.lines.join('').trimEnd().split('\n');
}

function failureOf(lines) {
  try {
    return [...parseJournal(lines)];
  } catch (error) {
    return error instanceof JournalError && error.name === 'JournalError' ? `${error.line}: ${error.message}` : error;
  }
}

test('each entry is one line, and blank lines still count', () => {
  const read = [...parseJournal([' ', ...journalLines(), ''])];
  expect(read.map(({ line, entry }) => `${line} ${entry.type}`)).toEqual([
    '2 start',
    '3 intent',
    '4 sent',
    '5 received',
  ]);
});

test('a last line torn at any character loses nothing before it', () => {
  const lines = journalLines();
  const whole = readBack(lines.slice(0, -1).join('\n'));
  for (let length = 1; length < lines[3].length; length++) {
    const torn = [];
    const read = parseJournal([...lines.with(3, lines[3].slice(0, length)), ''], (line) => torn.push(line));
    expect([[...read].map(({ entry }) => entry), torn]).toEqual([whole, [4]]);
  }
});

test('only a torn line is reported, and it need not be', () => {
  const lines = journalLines();
  const torn = [];
  expect([[...parseJournal(lines, (line) => torn.push(line))].length, torn]).toEqual([4, []]);
  expect([...parseJournal([...lines, '{'])]).toHaveLength(4);
});

test.each([
  ['2: this line is not JSON, and more follows it', (lines) => lines.with(1, '{"type":')],
  ['1: a journal opens with a "start" entry', (lines) => lines.slice(1)],
  ['1: this is gatesim-journal version 2', (lines) => lines.with(0, lines[0].replace('"version":1', '"version":2'))],
  [
    '1: this is other version 1; only gatesim-journal 1 is read',
    (lines) => [lines[0].replace('gatesim-journal', 'other')],
  ],
  ['3: not a journal entry: it needs a known "type" and an "atNs"', (lines) => lines.with(2, 'null')],
  ['3: not a journal entry', (lines) => lines.with(2, '{"type":["recovered"],"atNs":0}')],
  ['1: a "start" entry needs "rules"', (lines) => [lines[0].replace('"rules"', '"other"')]],
  ['3: a "intent" entry needs "intent"', (lines) => lines.with(2, '{"type":"intent","atNs":0}')],
  ['3: a "received" entry needs "message"', (lines) => lines.with(2, '{"type":"received","atNs":0,"message":7}')],
  ['3: a "checkpoint" entry needs "pacer"', (lines) => lines.with(2, '{"type":"checkpoint","atNs":0}')],
  ['3: a "order" entry needs "order"', (lines) => lines.with(2, '{"type":"order","atNs":0}')],
  ['3: not a journal entry', (lines) => lines.with(2, '{"type":"toString","atNs":0}')],
  ['3: not a journal entry', (lines) => lines.with(2, '{"type":"recovered"}')],
  ['3: a "sent" entry needs "request"', (lines) => lines.with(2, '{"type":"sent","atNs":0,"request":null}')],
])('other damage is refused: %s', (message, damage) => {
  expect(failureOf(damage(journalLines()))).toContain(message);
});
