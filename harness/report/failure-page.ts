import type { Violation } from '../invariants/invariant.js';
import type { Scenario } from '../scenario/scenario.js';
import { formatScenario } from '../scenario/write.js';
import type { RunResult } from '../world/simulate.js';
import type { Subject } from '../world/subject.js';
import { exposureChart } from './exposure-chart.js';
import { type Content, html, page } from './page.js';
import { Readings } from './readings.js';
import { sequenceOf } from './sequence.js';
import { sequenceDiagram } from './sequence-diagram.js';
import { BRIEF, type StoryLength, storyOf } from './story.js';
import { plural } from './text.js';
import { formatTime, untoldLines } from './trace-lines.js';

export interface Failure {
  readonly scenario: Scenario;
  readonly gateway: Subject;
  readonly result: RunResult;
  readonly replayCommand: string;
}

const CHARTS_MAX = 3;
const STEPS_MAX = 300;

const FULL: StoryLength = {
  lead: 36,
  laterLead: 12,
  background: 24,
  shows: (entry, violations) => entry.type !== 'copy' || BRIEF.shows(entry, violations),
};

/** A page that explains one failure and needs nothing else. It runs the scenario again, for its trace. */
export async function failurePage({ scenario, gateway, result, replayCommand }: Failure): Promise<string> {
  const readings = new Readings();
  const story = await storyOf(scenario, { gateway, observe: readings.observe }, result, FULL);
  const [first, ...later] = result.violations;
  const symbols = [...readings.blamed].slice(0, CHARTS_MAX);
  const isRepeatable = story.length === 0 || untoldLines(story, result.violations).length === 0;
  return page(
    `${first?.invariant ?? 'passed'}: ${result.name}`,
    html`<h1>${first === undefined ? 'Nothing broke' : sentence(first)}</h1>
<p class="note">${result.name} · ${gateway.spec ?? 'the bundled gateway'} · seed ${result.seed}</p>
${later.length > 0 && html`<ul>${later.map((violation) => html`<li>${sentence(violation)}</li>`)}</ul>`}
${!isRepeatable && html`<p class="bad">A second run, drawn below, did not fail in the same way. Does the gateway read the real clock, draw random numbers or keep state between runs?</p>`}
<pre class="command">${replayCommand}</pre>
${story.length > 0 && html`<h2>Messages</h2>${sequenceDiagram(sequenceOf(story))}`}
${symbols.map((symbol) => html`<h2>Position and exposure in ${symbol}</h2>${exposureChart(readings.of(symbol), readings.limits)}`)}
<h2>Scenario</h2>
${scenarioText(scenario)}`,
  );
}

function sentence({ invariant, atNs, message }: Violation): Content {
  return html`<span class="bad">${invariant}</span> at ${formatTime(atNs)}: ${message}`;
}

function scenarioText(scenario: Scenario): Content {
  const { steps = [] } = scenario;
  if (steps.length <= STEPS_MAX) return html`<pre>${formatScenario(scenario)}</pre>`;
  const lines = formatScenario(scenario).split('\n');
  const end = lines.indexOf('steps:') + 1 + STEPS_MAX;
  const leftOut = steps.length - STEPS_MAX;
  lines.splice(end, leftOut, `  # and ${plural(leftOut, 'more step')}`);
  return html`<pre>${lines.join('\n')}</pre>`;
}
