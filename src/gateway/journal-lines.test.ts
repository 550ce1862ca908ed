import { expect, test } from 'vitest';
import { JournalError, parseJournal } from './journal-lines.js';
import { Rig, readBack } from './testing/rig.js';

const rig = new Rig();
rig.working('a "quoted"\nname');
const LINES = rig.lines.map((line) => line.trimEnd());

function failureOf(lines) {
  try {
    return [...parseJournal(lines)];
  } catch (error) {
    return error instanceof JournalError && error.name === 'JournalError' ? `${error.line}: ${error.message}` : error;
  }
}

test('each entry is one line, and blank lines still count', () => {
  const read = [...parseJournal([' ', ...rig.lines.join('').split('\n')])];
  expect(read.map(({ line, entry }) => `${line} ${entry.type}`)).toEqual([
    '2 start',
    '3 intent',
    '4 sent',
    '5 received',
  ]);
});

test('a last line torn at any character loses nothing before it', () => {
  const whole = readBack(LINES.slice(0, -1).join('\n'));
  for (let length = 1; length < LINES[3].length; length++) {
    const torn = [];
    const read = parseJournal([...LINES.with(3, LINES[3].slice(0, length)), ''], (line) => torn.push(line));
    expect([[...read].map(({ entry }) => entry), torn]).toEqual([whole, [4]]);
  }
});

test('only a torn line is reported, and it need not be', () => {
  const torn = [];
  expect([[...parseJournal(LINES, (line) => torn.push(line))].length, torn]).toEqual([4, []]);
  expect([...parseJournal([...LINES, '{'])]).toHaveLength(4);
});

test.each([
  ['2: this line is not JSON, and more follows it', LINES.with(1, '{"type":')],
  ['1: a journal opens with a "start" entry', LINES.slice(1)],
  ['1: this is gatesim-journal version 2', LINES.with(0, LINES[0].replace('"version":1', '"version":2'))],
  ['1: this is other version 1; only gatesim-journal 1 is read', [LINES[0].replace('gatesim-journal', 'other')]],
  ['3: not a journal entry: it needs a known "type" and an "atNs"', LINES.with(2, 'null')],
  ['3: not a journal entry', LINES.with(2, '{"type":["recovered"],"atNs":0}')],
  ['1: a "start" entry needs "rules"', [LINES[0].replace('"rules"', '"other"')]],
  ['3: a "intent" entry needs "intent"', LINES.with(2, '{"type":"intent","atNs":0}')],
  ['3: a "received" entry needs "message"', LINES.with(2, '{"type":"received","atNs":0,"message":7}')],
  ['3: a "checkpoint" entry needs "pacer"', LINES.with(2, '{"type":"checkpoint","atNs":0}')],
  ['3: a "order" entry needs "order"', LINES.with(2, '{"type":"order","atNs":0}')],
  ['3: not a journal entry', LINES.with(2, '{"type":"toString","atNs":0}')],
  ['3: not a journal entry', LINES.with(2, '{"type":"recovered"}')],
  ['3: a "sent" entry needs "request"', LINES.with(2, '{"type":"sent","atNs":0,"request":null}')],
])('other damage is refused: %s', (message, lines) => {
  expect(failureOf(lines)).toContain(message);
});
