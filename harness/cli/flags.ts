import { InvalidArgumentError, Option } from 'commander';
import { parseDuration } from '../scenario/units.js';

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    const value = text.trim() === '' ? Number.NaN : Number(text);
    if (Number.isSafeInteger(value) && value >= least && value <= most) return value;
    const range = most === Number.MAX_SAFE_INTEGER ? `, ${least} or more` : ` from ${least} to ${most}`;
    throw new InvalidArgumentError(`Write a whole number${range}.`);
  };
}

export function positiveNumber(text: string): number {
  if (Number(text) > 0 && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError('Write a number above 0.');
}

export function durationNs(text: string): number {
  const parsedNs = text === '0' ? 0 : parseDuration(text);
  if (parsedNs === undefined)
    throw new InvalidArgumentError('Write a duration with a unit, such as 20us, 1.5ms or 2s.');
  return parsedNs;
}

/** For a flag that may be given more than once. */
export function collect(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, text];
}

export const COMMON_FLAGS = {
  seed: () => new Option('--seed <n>', 'the seed of all that is random').argParser(wholeNumber(0)),
  set: () =>
    new Option('--set <path=value>', 'set a scenario value, such as gateway.rate=300; repeatable').argParser(collect),
  gateway: () => new Option('--gateway <spec>', 'a module, exec:COMMAND or bug:NAME (default: the bundled one)'),
  out: () => new Option('--out <dir>', 'where files are written').default('reports'),
  json: () => new Option('--json', 'print one JSON object, and nothing else'),
  workers: () => new Option('--workers <n>', 'worker threads (default: one a core)').argParser(wholeNumber(1, 256)),
  redis: () => new Option('--redis [url]', "the Redis server of gatesim worker's queue (default URL: $GATESIM_REDIS)"),
  queue: () => new Option('--queue <name>', 'the queue on that server').argParser(queueName).default('jobs'),
  wait: () =>
    new Option('--wait <time>', 'give up after this long with no worker (default: 5min)').argParser(durationNs),
} as const;

function queueName(text: string): string {
  if (/^[\w.-]{1,100}$/.test(text)) return text;
  throw new InvalidArgumentError('Write letters, digits, dots, dashes and underscores.');
}

export function shard(text: string): { index: number; count: number } {
  const [index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(text.trim())?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count && count <= 256) return { index, count };
  throw new InvalidArgumentError('Write i/n, such as 1/4, with i from 1 to n and n at most 256.');
}
