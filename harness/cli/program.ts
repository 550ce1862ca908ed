import { Command, Option } from 'commander';
import { PROTOCOLS } from '../../src/wire/protocols.js';
import { VERSION } from '../version.js';
import type { CommandContext, Outcome } from './command.js';
import {
  COMMON_FLAGS,
  collect,
  durationNs,
  durationUpTo,
  junitFile,
  listOf,
  positiveNumber,
  shard,
  wholeNumber,
} from './flags.js';

/** A command's module. It is loaded only when it runs, since some take long to import. */
export type Loader = () => Promise<{
  default: (args: never, flags: never, context: CommandContext) => Promise<Outcome>;
}>;

const SIMULATION_FLAGS = ['seed', 'set', 'gateway', 'out', 'json'] as const;
const WORK_FLAGS = ['workers', 'redis', 'queue', 'wait'] as const;
const RUNS_MAX = 1e9;
const JITTER_MAX_NS = 3600e9;

function waiveOption(): Option {
  return new Option('--waive <invariant=reason>', 'let a known failure pass; repeatable').argParser(collect);
}

/** The command line. `perform` is given the command that was chosen. */
export function createProgram(perform: (load: Loader, command: Command) => Promise<void>): Command {
  const program = new Command('gatesim')
    .description('Runs an order gateway against a simulated venue, breaks things on purpose, and checks what follows.')
    .version(VERSION)
    .exitOverride()
    .addHelpText(
      'after',
      '\nExit codes: 0 all held, 1 something failed, 2 bad input or set-up, 3 inconclusive.\nTo begin: gatesim init',
    );
  const commonFlags = new Map<Command, readonly (keyof typeof COMMON_FLAGS)[]>();
  const add = (
    usage: string,
    summary: string,
    load: Loader,
    common: readonly (keyof typeof COMMON_FLAGS)[],
  ): Command => {
    const command = program.command(usage).description(summary);
    commonFlags.set(command, common);
    return command.action(() => perform(load, command));
  };

  add('run <paths...>', 'run scenario files, or folders of them', () => import('./run.js'), SIMULATION_FLAGS)
    .option('--trace', 'print everything that happens')
    .option('--journal', "write each run's journal, for replay")
    .option('--fix-log', "write each run's FIX log, for audit and import")
    .option(
      '--repeat <n>',
      'run each again under this many more seeds (default: 100 with --jitter)',
      wholeNumber(1, 1e6),
    )
    .option('--jitter <time>', 'in the repeats, move each step by up to this much', durationUpTo(JITTER_MAX_NS))
    .addOption(waiveOption())
    .option('--junit <file>', 'write the results as JUnit XML', junitFile);

  add(
    'races',
    'measure how often a fill crosses a cancel, against the formula',
    () => import('./races.js'),
    SIMULATION_FLAGS,
  )
    .option('--latency <list>', 'one-way latencies (default: 10us,30us,100us,300us,1ms,3ms)', listOf(durationNs))
    .option('--fill-rate <n>', 'fills a second on a resting order (default: 200)', positiveNumber)
    .option('--report-delay <time>', 'how long a report takes (default: 20us)', durationNs)
    .option('--hold <time>', 'the mean time that an order is held (default: 1ms)', durationNs)
    .option('--orders <n>', 'orders at each latency (default: 200000)', wholeNumber(1, 100_000_000));

  add(
    'replay <journal>',
    'make every request in a journal again, and compare the results',
    () => import('./replay.js'),
    ['set', 'json'],
  );

  add('fuzz', 'try generated scenarios until one fails, and shrink it', () => import('./fuzz.js'), [
    ...SIMULATION_FLAGS,
    ...WORK_FLAGS,
  ])
    .option('--runs <n>', 'how many scenarios (default: 5000, or no limit with --time)', wholeNumber(1, RUNS_MAX))
    .option('--time <time>', 'stop after this long, such as 60s', durationNs)
    .option('--profile <list>', 'such as fix,rest, or a profile file (default: all)', listOf(String))
    .addOption(waiveOption())
    .option('--keep-going', 'do every run, and shrink one failure for each invariant that breaks')
    .option('--junit <file>', 'write the result as JUnit XML', junitFile);

  add(
    'shrink <file>',
    'cut a failing scenario down to a few plain steps',
    () => import('./shrink.js'),
    SIMULATION_FLAGS,
  ).option('--invariant <name>', 'the failure to keep (default: the first)');

  add('bugs [names...]', 'test the tester: fuzz each planted bug until it is caught', () => import('./bugs.js'), [
    'seed',
    'out',
    'json',
  ])
    .option('--runs <n>', 'the most scenarios for each bug', wholeNumber(1, RUNS_MAX), 5000)
    .option('--list', 'only list them');

  const sweep = add('sweep <paths...>', 'try many settings, and recommend the best', () => import('./sweep.js'), [
    ...SIMULATION_FLAGS,
    ...WORK_FLAGS,
  ])
    .option('--vary <path=values>', 'such as gateway.rate=40,45 or gateway.rate=30..50:5; repeatable', collect)
    .option('--sample <n>', 'try this many cells at random, not the whole grid', wholeNumber(1))
    .option('--seeds <n>', 'runs of each cell on each scenario', wholeNumber(1, 10_000), 10)
    .option('--require <comparison>', "must hold on every seed, such as 'ackP99Ns<5ms'; repeatable", collect);
  for (const verb of ['maximize', 'minimize']) {
    sweep.option(`--${verb} <metric>`, 'a goal; the first decides, and later ones break ties');
    sweep.on(`option:${verb}`, (metric) =>
      sweep.setOptionValue('goals', [...(sweep.opts().goals ?? []), [verb, metric]]),
    );
  }
  sweep
    .option('--shard <i/n>', 'run only this part, and save it for --merge', shard)
    .option('--merge <paths...>', 'take the runs from the shards in these files or folders')
    .option('--fresh', 'do not resume an interrupted sweep');

  add('worker', "run a sweep's or a fuzz campaign's jobs from Redis", () => import('./worker.js'), [
    'gateway',
    'workers',
    'redis',
    'queue',
  ]);

  add(
    'serve [scenario]',
    'run the venue in real time, for a gateway that speaks FIX or OUCH',
    () => import('./serve.js'),
    ['seed', 'set', 'out', 'json'],
  )
    .addOption(new Option('--protocol <name>', 'default: ouch for nasdaq-ouch, otherwise fix44').choices(PROTOCOLS))
    .option('--host <address>', 'where to listen; off loopback, GATESIM_PASSWORD must be set', '127.0.0.1')
    .option('--port <n>', 'the trading session; 0 takes a free port', wholeNumber(0, 65_534), 9878)
    .option('--drop-copy-port <n>', 'default: the next port', wholeNumber(0, 65_535))
    .option('--user <name>', "the client's SenderCompID, or its username", 'CLIENT')
    .option('--comp-id <name>', "the venue's own CompID", 'GATESIM')
    .option(
      '--jitter <time>',
      'how long a message may take to arrive before that counts against its sender (default: 250ms)',
      durationNs,
    )
    .option(
      '--time <time>',
      "stop this long after the first login (default: the scenario's duration, or Ctrl-C)",
      durationNs,
    )
    .option('--wait <time>', 'with a duration, give up after this long with no client (default: 30s)', durationNs);

  add(
    'audit <logs...>',
    'read FIX logs, journals or message logs, and say what went wrong',
    () => import('./audit.js'),
    ['out', 'json'],
  )
    .option('--drop-copy <log>', 'compare the executions with this log; repeatable', collect)
    .option('--max-rate <n>', "the venue's limit, in requests a second", positiveNumber)
    .option('--latencies <file>', "write the measured one-way latencies, for a scenario's samples");

  add('import <logs...>', 'turn a log, or a part of it, into a scenario', () => import('./import.js'), ['json'])
    .requiredOption('-o, --output <file>', 'the scenario to write')
    .option('--order <id>', 'only the order with this ClOrdID or OrderID; repeatable', collect)
    .option('--from <time>', 'only orders with a message from then, such as 14:30:00 or 2024-03-01T14:30:00 (UTC)')
    .option('--to <time>', 'only orders placed by then')
    .option('--force', 'overwrite the file if it exists');

  add('init [dir]', 'write an adapter, a scenario and a CI step to start from', () => import('./init.js'), ['json']);

  for (const [command, names] of commonFlags) for (const name of names) command.addOption(COMMON_FLAGS[name]());
  return program;
}
