import { plural } from '../formats/text.js';
import type { Violation } from '../invariants/invariant.js';
import type { Subject } from '../nodes/subject.js';
import type { Scenario } from '../scenario/scenario.js';
import { formatScenario } from '../scenario/write.js';
import type { RunResult } from '../simulate/simulate.js';
import { exposureChart } from './exposure-chart.js';
import { headline } from './headline.js';
import { type Content, html, page } from './page.js';
import { Readings } from './readings.js';
import { sequenceOf } from './sequence.js';
import { sequenceDiagram } from './sequence-diagram.js';
import { BRIEF, type StoryLength, storyOf } from './story.js';
import { formatTime, untoldLines } from './trace-lines.js';
import { relevantRules } from './venue-rules.js';

export interface Failure {
  readonly scenario: Scenario;
  readonly gateway: Subject;
  readonly result: RunResult;
  readonly replayCommand: string;
  /** The violation for the headline; the first, if left out. */
  readonly invariant?: string;
}

const CHARTS_MAX = 3;
const STEPS_MAX = 300;

const FULL: StoryLength = {
  lead: 36,
  laterLead: 12,
  background: 16,
  shows: (entry, violations) => entry.type !== 'copy' || BRIEF.shows(entry, violations),
};

/** A page that explains one failure and needs nothing else. It runs the scenario again, for its trace. */
export async function failurePage({ scenario, gateway, result, replayCommand, invariant }: Failure): Promise<string> {
  const readings = new Readings();
  const story = await storyOf(scenario, { gateway, observe: readings.observe }, result, FULL);
  const first = result.violations.find((each) => each.invariant === invariant) ?? result.violations[0];
  const symbols = [...readings.blamed].slice(0, CHARTS_MAX);
  // A gateway that cannot even start leaves no trace.
  const neverStarted = story.length === 0 && first?.invariant === 'gateway-error';
  const isRepeatable = neverStarted || untoldLines(story, result.violations).length === 0;
  const rules = relevantRules(scenario, story, result.violations);
  return page(
    `${first?.invariant ?? 'passed'}: ${result.name}`,
    html`<h1>${first === undefined ? 'Nothing broke.' : headline(first)}</h1>
<p class="note">${result.name} · ${gateway.spec ?? 'the bundled gateway'} · seed ${result.seed}</p>
<ul>${result.violations.map(violationItem)}</ul>
${!isRepeatable && html`<p class="bad">A second run, drawn below, did not fail in the same way. Does the gateway read the real clock, draw random numbers or keep state between runs?</p>`}
${rules.length > 0 && html`<p>On this venue:</p><ul>${rules.map((rule) => html`<li>${rule}</li>`)}</ul>`}
<pre class="command">${replayCommand}</pre>
${story.length > 0 && html`<h2>Messages</h2>${sequenceDiagram(sequenceOf(story))}`}
${symbols.map((symbol) => html`<h2>Position and exposure in ${symbol}</h2>${exposureChart(readings.of(symbol), readings.limits)}`)}
<h2>Scenario</h2>
${scenarioText(scenario)}`,
  );
}

function violationItem({ invariant, atNs, message }: Violation): Content {
  return html`<li class="violation">At ${formatTime(atNs)}, <b class="bad">${invariant}</b> — ${message}</li>`;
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
