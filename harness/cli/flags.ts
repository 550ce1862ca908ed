import { existsSync, statSync } from 'node:fs';
import { InvalidArgumentError, Option } from 'commander';
import { DURATION_MAX_NS, formatDuration, parseDuration } from '../formats/duration.js';
import { requireReplaceable } from '../report/write-file.js';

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

export function durationUpTo(mostNs: number): (text: string) => number {
  return (text) => {
    const parsedNs = text === '0' ? 0 : parseDuration(text);
    if (parsedNs === undefined)
      throw new InvalidArgumentError('Write a duration with a unit, such as 20us, 1.5ms or 2s.');
    if (parsedNs > mostNs) throw new InvalidArgumentError(`Write at most ${formatDuration(mostNs)}.`);
    return parsedNs;
  };
}

export const durationNs = durationUpTo(DURATION_MAX_NS);

/** For a list with commas between. Given again, the flag adds to it. */
export function listOf<Item>(parse: (text: string) => Item): (text: string, earlier?: readonly Item[]) => Item[] {
  return (text, earlier = []) => [...earlier, ...text.split(',').map((item) => parse(item.trim()))];
}

/** A place that cannot be written is refused now, and not once the work is done. */
function outputFolder(path: string): string {
  if (path !== '' && (!existsSync(path) || statSync(path).isDirectory())) return path;
  throw new InvalidArgumentError('Write the name of a folder.');
}

/** In `run --junit scenarios/*.yaml`, the report would take the place of the first scenario. */
export function junitFile(path: string): string {
  const isFolder = path === '' || (existsSync(path) && statSync(path).isDirectory());
  if (isFolder || /\.(ya?ml|json)$/i.test(path))
    throw new InvalidArgumentError('Write the name of the XML file to make, such as reports/junit.xml.');
  requireReplaceable(path, 'JUnit report');
  return path;
}

/** Were the last one to win, a pass would seem to cover both. */
function oneGateway(spec: string, earlier: string | undefined): string {
  if (earlier === undefined) return spec;
  throw new InvalidArgumentError('Name one gateway at a time.');
}

/** For a flag that may be given more than once. */
export function collect(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, text];
}

export const COMMON_FLAGS = {
  seed: () => new Option('--seed <n>', 'the seed of all that is random').argParser(wholeNumber(0)),
  set: () =>
    new Option('--set <path=value>', 'set a scenario value, such as gateway.rate=300; repeatable').argParser(collect),
  gateway: () =>
    new Option('--gateway <spec>', 'a module, exec:COMMAND or bug:NAME (default: the bundled one)').argParser(
      oneGateway,
    ),
  out: () => new Option('--out <dir>', 'where files are written').argParser(outputFolder).default('reports'),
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
