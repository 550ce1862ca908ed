import { join, relative } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { InputError } from '../formats/input-error.js';
import { parseOverride } from './overrides.js';
import { findScenarioFiles, readScenario } from './read.js';
import { scratchFolder } from './testing/folder.js';
import { FILE_BYTES_MAX } from './yaml-file.js';

const { folder, save } = scratchFolder();
const GOOD = 'steps:\n  - { at: 0ms, new: { id: A, side: buy, qty: 1, price: 9 } }\n';
const read = (text, ...overrides) => readScenario(save(text), overrides.map(parseOverride));

function complaintOf(act) {
  expect(act).toThrow(InputError);
  try {
    return act();
  } catch (error) {
    return error.message.replaceAll(join(folder, '/'), '');
  }
}

describe('bad input names its file and line, and what to write', () => {
  it.each([
    ['gatway: {}', 'did you mean "gateway"'],
    ['gateway: { maxlong: 5 }', 'did you mean "maxLong"'],
    ['gateway: { maxLong:5 }', 'a space after the colon'],
    ['gateway: { maxLong: 1,000 }', 'a comma has split a number'],
    ['gateway: { burst: "10" }', 'not 10 in quotes'],
    ['gateway: { maxLong: .inf }', 'write a quantity, 0 or more'],
    ['gateway: { burst: 1, cancelReserve: 1 }', 'gateway.cancelReserve'],
    ['gateway: { detector: { minBackoff: 5s, maxBackoff: 1s } }', 'gateway.detector'],
    ['gateway: &g { options: { again: *g } }', 'is inside itself'],
    ['gateway: { detector: publishd }', 'published'],
    ['version: 2', 'write 1'],
    ['duration: 5', 'with a unit'],
    ['duration: 101d', 'to 100d'],
    ['steps: []', 'is here twice'],
    ['---\nseed: 1', 'a file of its own'],
    ['\tseed: 1', 'Tabs'],
    ['network: { toVenue: 1min }', 'lower it'],
    ['network: { toVenue: { uniform: { min: 2ms, max: 1ms } } }', 'swap them'],
    ['venue: { profile: fxi }', 'did you mean "fix"'],
    ['venue: { profile: absent.profile.yaml }', 'no file absent.profile.yaml'],
    ['venue: { resendMax: 2 }', 'add profile: fix'],
    ['venue: { profile: rest, queries: off }', 'no gateway could recover'],
    ['venue: { throttle: off }', '[] for none'],
    ['venue: { throttle: { limit: 1, per: 1s, applies: [] } }', 'counts no message'],
    ['venue: { throttle: { limit: 5, per: 1s, applies: [new], weights: { cancel: 2 } } }', 'add it to applies'],
    ['venue: { throttle: { limit: 1, per: 1s, ban: { after: 1, for: 1s } } }', 'action: retryAfter'],
    ['strategy: { kind: flood, rate: 1e12, qty: 1, orders: 1 }', 'to 10000000'],
    ['strategy: { kind: flood, rate: 1, qty: 1 }', 'write orders, or a duration'],
    ['strategy: { kind: qouter }', 'write kind: quoter'],
    ['market: { rate: 1, qty: 1, symbol: XZY }', 'one of XYZ'],
    ['expect: { postion: 1 }', 'did you mean "position"'],
    ['expect: { position: { min: 2, max: 1 } }', 'swap them'],
    ['expect: { ackMaxNs: 5 }', 'with a unit'],
    ['expect: { states: { A: canceled } }', 'did you mean "cancelled"'],
    ['expect: { states: { A#2: live } }', 'no step places'],
    ['expect: { states: { __proto__: live } }', 'write another name'],
    ['  - { at: 1ms }', 'needs a verb'],
    ['  - { cancel: A }', 'needs a time'],
    ['  - { at: -1ms, cancel: A }', 'not -1ms'],
    ['  - { at: 1ms, cancel: A, kill: true }', 'a step of its own'],
    ['  - { at: 1ms, cancel: a }', 'did you mean "A"'],
    ['  - { at: 1ms, cancel: A, every: 1ms }', 'add times'],
    ['  - { at: 1ms, replace: { id: A, qty: -5 } }', 'not -5'],
    ['  - { at: 1ms, replace: { id: A, qty: 1, price: 9.00001 } }', 'four decimals'],
    ['  - { at: 1ms, trade: { side: sell } }', 'qty: missing; write'],
    ['  - { at: 1ms, stall: { for: 1s }, result: sent }', 'only an intent'],
    ['  - { at: 1ms, drop: { report: fill } }', 'cannot produce "drop"'],
    ['  - { at: 1ms, delay: { by: 1ms } }', 'write one of report'],
    ['  - { on: { request: resend }, kill: true }', 'choose fix'],
  ])('%s', (line, advice) => {
    const complaint = complaintOf(() => read(`${GOOD}${line}\n`));
    expect(complaint).toMatch(/^case\.yaml:3:\d+: /);
    expect(complaint).toContain(advice);
  });

  it.each([
    ['no text', '# nothing\n', 'the file is empty'],
    ['no steps', 'seed: 1', 'nothing would happen'],
    ['a rate and no time to draw in', 'steps: [{ rate: 5, kill: true }]', 'nothing would happen'],
    ['only a trigger', 'steps: [{ on: { report: ack }, kill: true }]', 'nothing would happen'],
    ['a list', '- 1', 'write a mapping'],
    ['UTF-16', Buffer.from(`\ufeff${GOOD}`, 'utf16le'), 'save it as UTF-8'],
    ['a fault that outlasts the clock', `${GOOD}  - { at: 99d, stall: { for: 99d } }`, 'shorten it'],
    ['too many heartbeats', `${GOOD}duration: 99d\nvenue: { heartbeat: 1ms }`, 'lower a rate'],
    ['too many trades', `${GOOD}duration: 1d\nmarket: { rate: 1e7, qty: 1 }`, 'lower a rate'],
    ['a quoter that is too busy', 'duration: 90d\nstrategy: { kind: quoter, hold: 0, qty: 1 }', 'lower a rate'],
    ['a Markdown fence', `\`\`\`yaml\n${GOOD}\`\`\`\n`, 'Markdown fence'],
    ['a comment of another language', `// mine\n${JSON.stringify(parse(GOOD), null, 2)}`, 'a comment with #'],
    ['a colon in its name', `name: Bug: one\n${GOOD}`, 'in quotes'],
    ['more values than memory would hold', `[${'0,'.repeat(2e6)}]`, 'so many steps'],
    ['deep lists', `a: ${'[1,'.repeat(5e5)}`, 'nested over 32 deep'],
    ['many aliases', `[${'&a 1, *a, '.repeat(1e5)}]`, 'over 1000 anchors and aliases'],
    ['deep blocks', '- '.repeat(1e6), 'nested over 32 deep'],
    ['many keys', Array.from({ length: 20_000 }, (_, n) => `k${n}: 1`).join('\n'), 'unknown key'],
    [
      'an alias bomb',
      Array.from({ length: 20 }, (_, n) => `a${n}: &a${n} [${Array(9).fill(n ? `*a${n - 1}` : 1)}]`).join('\n'),
      'write the values out',
    ],
  ])('a file with %s', (_what, content, advice) => {
    const complaint = complaintOf(() => read(content));
    expect(complaint).toMatch(/^case\.yaml:1/);
    expect(complaint).toContain(advice);
  });

  it('a file that is too large', () => {
    expect(complaintOf(() => read(Buffer.alloc(FILE_BYTES_MAX + 1, ' ')))).toContain('limit of 16 MB');
  });

  it('an override, which has no line', () => {
    expect(complaintOf(() => read(GOOD, 'gateway.rat=1'))).toMatch(/^--set: .*did you mean "rate"/);
    expect(complaintOf(() => read(GOOD, 'steps.4.at=1ms'))).toContain('from 0 to 0');
    expect(complaintOf(() => read(GOOD, 'seed'))).toContain('write path=value');
  });
});

describe('a file as people save it', () => {
  it.each([
    ['a byte-order mark', `\ufeff${GOOD}`],
    ['CRLF', GOOD.replaceAll('\n', '\r\n')],
    ['CR', `# comment\n${GOOD}`.replaceAll('\n', '\r')],
    ['no-break spaces', GOOD.replaceAll(' ', '\u00a0')],
    ['a last ---', `${GOOD}---\n`],
    ['document markers', `---\n${GOOD}...\n`],
    ['capitals and a spaced unit', GOOD.replace('buy', 'BUY').replace('0ms', '0 MS')],
    ['JSON with tabs', JSON.stringify(parse(GOOD), null, '\t')],
  ])('reads the same with %s', (_what, text) => {
    expect(read(text)).toEqual(read(GOOD));
  });

  it.each(['0700', '1.10', '1e3', '12345678901234567891'])('keeps the name %s as it was typed', (name) => {
    const more = `  - { at: 1ms, cancel: ${name} }\nexpect: { states: { ${name}: cancelled } }`;
    const { steps, expect: final } = read(GOOD.replace('id: A', `id: ${name}, symbol: ${name}`) + more);
    expect([steps[0].new.id, steps[0].new.symbol, steps[1].cancel, ...Object.keys(final.states)]).toEqual(
      Array(4).fill(name),
    );
  });

  it('keeps numbers that are not names', () => {
    const text = `${GOOD}gateway: { options: { id: 7 } }\nvenue: { throttle: { limit: 5, per: 1s, weights: { cancel: 2 } } }`;
    expect(read(text)).toMatchObject({
      gateway: { options: { id: 7 } },
      venue: { throttle: { weights: { cancel: 2 } } },
    });
  });

  it('takes off and yes for false and true', () => {
    const { venue } = read(`${GOOD}venue: { cancelOnDisconnect: off, massCancel: yes }`);
    expect(venue).toEqual({ cancelOnDisconnect: false, massCancel: true });
  });
});

describe('a profile file', () => {
  const uses = `${GOOD}venue: { profile: own.profile.yaml, massCancel: true }\ngateway: { burst: 9 }`;

  it('lies under the scenario, which lies under --set', () => {
    save('profile: fix\nmassCancel: false\nresendMax: 5\ngateway: { rate: 4, burst: 3 }', 'own.profile.yaml');
    const { venue, gateway } = read(uses, 'venue.resendMax=6');
    expect([venue, gateway]).toEqual([
      { profile: 'fix', massCancel: true, resendMax: 6 },
      { rate: 4, burst: 9 },
    ]);
  });

  it.each([
    ['profile: fix\nresendMx: 5', /^own\.profile\.yaml:2:1: .*"resendMax"/],
    ['resendMax: 5', /^own\.profile\.yaml:1: say which profile/],
  ])('is blamed for its own mistake: %j', (text, complaint) => {
    save(text, 'own.profile.yaml');
    expect(complaintOf(() => read(uses))).toMatch(complaint);
  });
});

it('finds scenarios below a folder in order, and refuses a folder with none', () => {
  for (const name of ['b.yml', 'a/c.JSON', 'x.profile.yaml', '.hidden.yaml', 'none/notes.txt'])
    save('', `suite/${name}`);
  const suite = join(folder, 'suite');
  expect(findScenarioFiles([suite]).map((file) => relative(suite, file))).toEqual([join('a', 'c.JSON'), 'b.yml']);
  expect(complaintOf(() => findScenarioFiles([join(suite, 'none')]))).toContain('no scenarios here');
  expect(complaintOf(() => findScenarioFiles([join(suite, 'absent')]))).toContain('no such file');
});
