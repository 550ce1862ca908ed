import { expect, test } from 'vitest';
import { INVARIANT_NAMES } from '../checks/all-invariants.js';
import { BUNDLED_GATEWAY } from '../nodes/subject.js';
import { findScenarioFiles, readScenario } from '../scenario/read.js';
import { ExposureHistory } from './exposure-history.js';
import { headline } from './headline.js';
import { html } from './page.js';
import { sequenceOf } from './sequence.js';
import { storyOf } from './story.js';
import { crossing, failedAtEnd, failureOf, failurePage, fromYaml, LOSSES, longRun } from './testing/failures.js';

const WHOLE = { lead: 150, laterLead: 150, background: 0, shows: () => true };
const drawn = async ({ scenario, gateway, result }) => sequenceOf(await storyOf(scenario, { gateway }, result, WHOLE));

test('the html template escapes values, and nests without escaping twice', () => {
  expect(html`<p title="${'"'}">${['<', html`<b>${'&'}</b>`, 0, false, null]}</p>`.source).toBe(
    '<p title="&#34;">&#60;<b>&#38;</b>0</p>',
  );
});

test('each invariant has a sentence of its own', () => {
  expect(INVARIANT_NAMES.filter((invariant) => headline({ invariant }).startsWith('The run broke'))).toEqual([]);
});

test('requests that arrive at one instant keep their order, and each answer leaves from its request', async () => {
  const { rows, messages } = await drawn(await crossing());
  expect(rows.filter(({ atNs }) => atNs === 600_000).map(({ text }) => text)).toEqual(['gets cancel A', 'accepts B']);
  expect(messages.find(({ entry }) => entry.kind === 'reject').from.text).toBe('gets cancel A');
});

test('a lost message ends, and its second sending is told apart', async () => {
  const { messages } = await drawn(await failedAtEnd(fromYaml(LOSSES)));
  expect(messages.filter(({ to }) => to === null).map(({ entry }) => entry.text)).toEqual([
    'cancel S',
    'fills A 40 (e1)',
  ]);
  expect(messages.find(({ entry }) => entry.text === 'fill A 40 (e1)').isRecovered).toBe(true);
  expect(messages.find(({ entry }) => entry.kind === 'fills').from.text).toBe('gets query fills');
});

test.each(findScenarioFiles(['scenarios/faults', 'scenarios/incidents']))('time runs one way in %s', async (file) => {
  const { rows, messages } = await drawn(await failedAtEnd(readScenario(file)));
  const times = rows.map(({ atNs }) => atNs);
  expect(times).toEqual(times.toSorted((a, b) => a - b));
  for (const { entry, from, to } of messages.filter(({ to }) => to !== null)) {
    expect(rows.indexOf(to)).toBeGreaterThan(rows.indexOf(from));
    expect([from.side, to.side]).toEqual(entry.type === 'request' ? ['gateway', 'venue'] : ['venue', 'gateway']);
  }
});

test('the chart has each change, the limits and the violations', async () => {
  const { scenario, gateway, result } = await crossing();
  const history = new ExposureHistory();
  await storyOf(scenario, { gateway, observe: (facts) => history.observer(facts, () => true) }, result);
  expect(history.limits.buy).toBe(100);
  expect(history.of('XYZ').slice(3, 6)).toMatchObject([
    { atNs: 550_000, venuePosition: 100, position: 0 },
    { atNs: 570_000, position: 100, worstLong: 200 },
    { atNs: 700_000, venuePosition: 200, broken: ['position-limit'] },
  ]);
});

test('a long run or a long scenario makes a small page', async () => {
  const quoter = await failurePage(await longRun());
  expect(quoter).toContain('#500');
  expect(quoter.length).toBeLessThan(60_000);
  const steps = Array.from({ length: 2000 }, (_, at) => `  - { at: ${at}ms, trade: { side: sell, qty: 1 } }`);
  const long = await failurePage(await failedAtEnd(fromYaml(`steps:\n${steps.join('\n')}`)));
  expect(long).toContain('# and 1,700 more steps\nexpect:');
  expect(long.length).toBeLessThan(60_000);
});

test('a gateway that fails only once, or cannot start, still gets a page that says so', async () => {
  expect(await failurePage({ ...(await crossing()), gateway: BUNDLED_GATEWAY })).toContain(
    'did not fail in the same way',
  );
  expect(await failurePage(await crossing())).not.toContain('did not fail in the same way');
  const broken = { create: () => Promise.reject(new Error('no config')) };
  const page = await failurePage(await failureOf(fromYaml(LOSSES), broken));
  expect(page).toContain('no config');
  expect(page).not.toContain('did not fail in the same way');
});
