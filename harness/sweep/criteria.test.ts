import { expect, test } from 'vitest';
import { holds, parseRequirement } from './criteria.js';

test.each([
  ['sent==5', [false, true, false]],
  ['sent = 5', [false, true, false]],
  ['sent!=5', [true, false, true]],
  ['sent<5', [true, false, false]],
  ['sent<=5', [true, true, false]],
  ['sent>5', [false, false, true]],
  ['b:sent>=500%', [false, true, true]],
  ['ackP99Ns<0.005us', [true, false, false]],
])('%s on 4, 5 and 6, and never on nothing', (text, verdicts) => {
  const requirement = parseRequirement(text, ['a', 'b']);
  expect([4, 5, 6, null].map((value) => holds(requirement, value))).toEqual([...verdicts, false]);
});

test.each([
  ['venueReject==0', 'did you mean "venueRejects"'],
  ['flod:sent>1', 'did you mean "flood"'],
  ['sent', 'one comparison'],
  ['1<sent<5', 'one comparison'],
  ['sent<5ms', 'a number'],
  ['sent< ', 'a number'],
  ['sent<1,000', 'a number'],
  ['ackP99Ns<5%', 'a duration'],
])('%s is refused', (text, message) => {
  expect(() => parseRequirement(text, ['flood'])).toThrow(message);
});
