import { formatDuration } from '../formats/duration.js';
import type { Problem } from '../formats/input-error.js';
import { FAULT_KINDS, type FaultKind, type Profile } from '../profiles/profile.js';
import { channelsOf, type MessagePattern } from './message-kinds.js';
import { nearest } from './nearest.js';
import { INTENT_VERBS, orderIdOf, type Scenario, type Step, VERBS, verbsOf } from './scenario.js';

type Flaw = readonly [key: string, message: string];

/** What is wrong with the steps that their shape alone does not show. */
export function* stepProblems(scenario: Scenario, profile: Profile): Generator<Problem> {
  const steps = scenario.steps ?? [];
  const placed = new PlacedOrders(steps);
  for (const [index, step] of steps.entries()) {
    const flaw = shapeFlaw(step, scenario) ?? faultFlaw(step, profile) ?? placed.flawOf(step, index);
    if (flaw !== undefined) yield { path: ['steps', index, ...flaw[0].split('.').filter(Boolean)], message: flaw[1] };
  }
  for (const id of Object.keys(scenario.expect?.states ?? {})) {
    if (placed.find(id) === undefined) yield { path: ['expect', 'states', id], message: placed.unknown(id) };
  }
}

export function shapeFlaw(step: Step, { duration, network }: Scenario): Flaw | undefined {
  const [verb, second] = verbsOf(step);
  if (verb === undefined) return ['', `a step needs a verb: one of ${VERBS.join(', ')}`];
  if (second !== undefined) return [second, `a step has one verb; give "${second}" a step of its own`];
  if ((step.at ?? step.on ?? step.rate) === undefined)
    return ['', 'a step needs a time; write at: 1ms, or on, or rate'];
  if (duration !== undefined && (step.at ?? 0) > duration) {
    return ['at', `this is after the run's duration of ${formatDuration(duration)}; move it, or run for longer`];
  }
  if (step.rate !== undefined && (step.on ?? step.every) !== undefined) return ['rate', 'write rate, or on and every'];
  if (step.every !== undefined && step.times === undefined) return ['every', 'add times, to say how often it repeats'];
  if (step.result !== undefined && !(INTENT_VERBS as readonly string[]).includes(verb)) {
    return ['result', `only an intent has a result: ${INTENT_VERBS.join(', ')}`];
  }
  if (step.crash?.afterWrites !== undefined) {
    if (step.crash.midSend) return ['crash', 'write midSend or afterWrites, not both'];
    if (network?.protocol === undefined)
      return ['crash.afterWrites', 'only a run over bytes has writes to count; add network: { protocol: fix44 }'];
  }
  const planted = step.drop ?? step.delay ?? step.duplicate ?? step.reject;
  if (planted?.count !== undefined && planted.chance !== undefined) return [verb, 'write count or chance, not both'];
  if (planted !== undefined && channelsOf(planted).length !== 1) return [verb, 'write one of report, request and copy'];
  if (step.on !== undefined && channelsOf(step.on).length !== 1) return ['on', 'write one of report, request and copy'];
  return undefined;
}

/** Why this venue cannot do that, if it cannot. */
export function faultFlaw(step: Step, profile: Profile): Flaw | undefined {
  const [verb = ''] = verbsOf(step);
  const { report, request, copy }: MessagePattern = step.drop ?? step.delay ?? step.duplicate ?? step.reject ?? {};
  const cannot = (what: string): Flaw => [verb, `this venue ${what}`];
  if ((copy ?? step.on?.copy) !== undefined && profile.dropCopy === false) return cannot('has no drop copy');
  if (copy !== undefined)
    return step.drop === undefined ? undefined : cannot('can delay or duplicate a copy, not drop it');
  if (FAULT_KINDS.includes(verb as FaultKind) && !profile.faults.includes(verb as FaultKind)) {
    return cannot(`cannot produce "${verb}", only ${profile.faults.join(', ') || 'nothing'}; choose another profile`);
  }
  if (step.congest !== undefined && !profile.throttle.some(({ action }) => action === 'queue')) {
    return cannot('has no silent queue; choose ibkr-tws, or add a throttle with action: queue');
  }
  const kinds = [report ?? request, step.on?.report ?? step.on?.request];
  if (kinds.includes('resend') && profile.session !== 'fix') return cannot('has no resend requests; choose fix');
  if ((kinds.includes('query') || kinds.includes('answer')) && !profile.queries) return cannot('has no queries');
  if (kinds.includes('massCancel') && !profile.massCancel) return cannot('has no mass cancel');
  if (step.duplicate !== undefined && ['resend', 'login', 'heartbeat'].includes(kinds[0] ?? '')) {
    return cannot('duplicates only orders, queries and their answers');
  }
  if (step.duplicate?.request !== undefined && profile.duplicateId === 'rejectWhileOpen') {
    return cannot('would trade a duplicated request twice, whatever the gateway did; duplicate a report');
  }
  if (step.reject !== undefined && !profile.refusesCancels && (request === 'cancel' || request === 'any')) {
    return cannot('never refuses a cancel; reject new or replace');
  }
  return undefined;
}

class PlacedOrders {
  private readonly firsts = new Map<string, { readonly step: Step; readonly index: number }>();

  constructor(steps: readonly Step[]) {
    for (const [index, step] of steps.entries()) {
      if (step.new === undefined) continue;
      const first = this.firsts.get(step.new.id);
      if (first === undefined || (step.at ?? 0) < (first.step.at ?? 0)) this.firsts.set(step.new.id, { step, index });
    }
  }

  find(id: string): { readonly step: Step; readonly index: number } | undefined {
    const [, base = id, nth = '1'] = /^(.*)#(\d+)$/.exec(id) ?? [];
    const first = this.firsts.get(base);
    const times = first?.step.times ?? (first?.step.rate === undefined ? 1 : Number.POSITIVE_INFINITY);
    return this.firsts.get(id) ?? (Number(nth) >= 2 && Number(nth) <= times ? first : undefined);
  }

  unknown(id: string): string {
    const advice =
      this.firsts.size === 0 ? 'add a "new" step for it' : `did you mean "${nearest(id, [...this.firsts.keys()])}"?`;
    return `no step places an order "${id}"; ${advice}`;
  }

  flawOf(step: Step, index: number): Flaw | undefined {
    const [verb = ''] = verbsOf(step);
    const named = orderIdOf(step);
    for (const id of named === undefined ? Object.keys(step.expect?.states ?? {}) : [named]) {
      const first = this.find(id);
      if (first === undefined) return [verb, this.unknown(id)];
      const gapNs = (step.at ?? 0) - (first.step.at ?? 0);
      const isTimed = step.on === undefined && step.rate === undefined;
      if (isTimed && (gapNs < 0 || (gapNs === 0 && index < first.index))) {
        return [verb, `order "${id}" is not placed until later; move this step after its "new"`];
      }
    }
    return undefined;
  }
}
