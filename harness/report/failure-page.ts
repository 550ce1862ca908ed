import type { Scenario } from '../scenario/scenario.js';
import { formatScenario } from '../scenario/write.js';
import type { RunResult } from '../world/simulate.js';
import type { Subject } from '../world/subject.js';
import { html, page } from './page.js';
import { storyOf } from './story.js';
import { traceLines } from './trace-lines.js';

export interface Failure {
  readonly scenario: Scenario;
  readonly gateway: Subject;
  readonly result: RunResult;
  readonly replayCommand: string;
}

/** A page that explains one failure and needs nothing else. It runs the scenario again, for its trace. */
export async function failurePage({ scenario, gateway, result, replayCommand }: Failure): Promise<string> {
  const story = await storyOf(scenario, { gateway }, result);
  return page(
    result.name,
    html`<h1>${result.name}</h1><pre>${traceLines(story).join('\n')}</pre>
<pre>${formatScenario(scenario)}</pre><pre class="command">${replayCommand}</pre>`,
  );
}
