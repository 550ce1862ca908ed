/**
 * The harness, as a library. Start with {@link simulate}.
 * @module gatesim/harness
 */
export { type GuardOptions, guardGateway } from './adapters/guard.js';
export type { FuzzResult } from './fuzz/fuzz.js';
export { assertGateway, assertScenario, type FuzzOptions, fuzz, scenarios } from './fuzz/library.js';
export type { Violation } from './invariants/invariant.js';
export { INVARIANT_NAMES } from './invariants/judge.js';
export { readLiveScenario } from './live/live-scenario.js';
export { type ServeOptions, type Serving, serve, type Verdict } from './live/serve.js';
export type { Metrics } from './record/metric-names.js';
export type { TraceEntry } from './record/trace.js';
export { parseScenario } from './scenario/parse.js';
export { InputError } from './scenario/problem.js';
export { readScenario } from './scenario/read.js';
export type { Scenario, ScenarioFile, Step } from './scenario/scenario.js';
export { formatScenario } from './scenario/write.js';
export { PROFILE_NAMES, type ProfileName } from './venue/profiles/built-in.js';
export { type RunResult, type SimulateOptions, simulate } from './world/simulate.js';
export type { GatewayFactory, GatewaySetup, Subject } from './world/subject.js';
