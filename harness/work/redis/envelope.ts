import { z } from 'zod';
import type { Identity } from '../../adapters/identity.js';
import { declaration } from '../../adapters/port-schema.js';
import { InputError } from '../../formats/input-error.js';
import { BATCH_RUNS } from '../../fuzz/batch.js';
import { PROFILE_NAMES } from '../../profiles/built-in.js';
import { problemsOf } from '../../scenario/check.js';
import { METRIC_NAMES } from '../../scenario/metric-names.js';
import { scenarioSchema } from '../../scenario/schema.js';
import { SLICE_RUNS_MAX } from '../../sweep/execute.js';
import { type JobOf, type Kind, type Reply, type ResultOf, resultOf } from '../local/jobs.js';

const FORMAT = 1;

const count = z.int().min(0);
const counts = z.record(z.string(), count);
const names = z.array(z.string().max(200)).max(200);
const find = z.strictObject({
  run: count,
  failedRuns: count,
  scenario: scenarioSchema,
  violation: z.looseObject({ invariant: z.string(), atNs: z.number(), message: z.string() }),
});
const notChecked = z.array(z.strictObject({ check: z.string(), reason: z.string() }));
const tallied = z.strictObject({
  intents: count,
  refused: counts,
  excused: z.record(z.string(), z.strictObject({ count, order: z.string() })),
  kinds: z.record(z.string(), z.strictObject({ sent: count, withheld: count, unavoidable: count })),
});
const ifWellFormed = (error: string) => ({ error, when: ({ issues }: z.core.ParsePayload) => issues.length === 0 });

/**
 * All that may cross Redis, each way. A scenario travels with its profile already read and its amounts already scaled,
 * and is checked as a file is. Nothing here can name a file, a module or a command.
 */
const SCHEMAS = {
  fuzz: {
    job: z.strictObject({
      target: z.strictObject({
        profiles: z.array(z.enum(PROFILE_NAMES)).min(1).max(100),
        fixed: scenarioSchema.pick({ network: true, venue: true, instruments: true, gateway: true }),
        declares: z.custom((declares) => declaration.safeParse(declares).success),
        affordableNs: counts,
        byteRunShare: z.number().min(0).max(1).optional(),
      }),
      seed: count,
      index: count,
      runs: count.min(1).max(BATCH_RUNS),
      waived: names,
      keepGoing: z.boolean().optional(),
    }),
    result: z.strictObject({
      runs: count.min(1).max(BATCH_RUNS),
      byteRuns: count,
      steps: count,
      performedSteps: count,
      reached: counts,
      waived: counts,
      notChecked,
      counts: tallied,
      finds: z.array(find),
      lostMs: z.number().min(0),
    }),
  },
  sweep: {
    job: z
      .array(
        z.strictObject({
          scenario: scenarioSchema.refine(
            (scenario) => problemsOf(scenario).next().done,
            ifWellFormed('not a valid scenario'),
          ),
          seeds: z.array(count).min(1),
        }),
      )
      .refine((slice) => slice.flatMap(({ seeds }) => seeds).length <= SLICE_RUNS_MAX, ifWellFormed('too many runs')),
    result: z.strictObject({
      records: z.array(
        z.strictObject({
          traceHash: z.string().regex(/^[0-9a-f]{1,64}$/),
          violations: names,
          values: z.array(z.number().nullable()).length(METRIC_NAMES.length),
        }),
      ),
      counts: tallied,
      notChecked,
      elapsedMs: z.number().min(0),
    }),
  },
} satisfies Record<Kind, Record<'job' | 'result', z.ZodType>>;

const header = z.object({ format: z.number(), version: z.string().max(100) });
const envelope = z.object({ gateway: z.string(), kind: z.enum(['fuzz', 'sweep']), job: z.unknown() });
const reply = z.union([z.strictObject({ refusal: z.string() }), z.strictObject({ result: z.unknown() })]);

export function packJob<Name extends Kind>({ version, gateway }: Identity, kind: Name, job: JobOf<Name>): object {
  const packed = { format: FORMAT, version, gateway, kind, job: (SCHEMAS[kind].job as z.ZodType).encode(job) };
  JSON.stringify(packed, (key, value) => {
    if (typeof value !== 'number' || Number.isFinite(value)) return value;
    throw new InputError(`${key}: ${value} cannot travel as JSON; write a finite number`);
  });
  return packed;
}

/** Refuses a job unless it is valid, and meant for this same version and gateway. */
export function unpackJob(own: Identity, data: unknown): { kind: Kind; job: JobOf<Kind> } {
  const { format, version } = decode(header, data, 'job');
  if (format !== FORMAT || version !== own.version)
    throw new InputError(`the job is from gatesim ${version}, and the worker has ${own.version}`);
  const { gateway, kind, job } = decode(envelope, data, 'job');
  if (gateway !== own.gateway)
    throw new InputError("the job is for another gateway than the worker's; give both --gateway, with the same code");
  return { kind, job: decode(SCHEMAS[kind].job as z.ZodType, job, 'job') as JobOf<Kind> };
}

export function packResult(kind: Kind, result: ResultOf<Kind>): unknown {
  return (SCHEMAS[kind].result as z.ZodType).encode(result);
}

export function unpackReply<Name extends Kind>(kind: Name, data: unknown): ResultOf<Name> {
  const result = resultOf(decode(reply, data, 'reply') as Reply<unknown>);
  return decode(SCHEMAS[kind].result as z.ZodType, result, 'reply') as ResultOf<Name>;
}

function decode<Value>(schema: z.ZodType<Value>, data: unknown, what: string): Value {
  const parsed = schema.safeParse(data);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw new InputError(`the ${what} is malformed: ${`${issue?.path.join('.')}: ${issue?.message}`.slice(0, 300)}`);
}
