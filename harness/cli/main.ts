import { type Command, CommanderError } from 'commander';
import { InputError } from '../formats/input-error.js';
import { printable } from '../formats/text.js';
import { type CommonFlags, EXIT, type ExitCode } from './command.js';
import { Outputs } from './outputs.js';
import { createProgram, type Loader } from './program.js';
import { processTerminal, type Terminal } from './terminal.js';

/** Runs one command line, and returns its exit code. */
export async function main(argv: readonly string[], terminal: Terminal = processTerminal()): Promise<ExitCode> {
  const exitCode = await runCommandLine(argv, terminal);
  terminal.end?.(exitCode);
  return exitCode;
}

async function runCommandLine(argv: readonly string[], terminal: Terminal): Promise<ExitCode> {
  let exitCode: ExitCode = EXIT.ok;
  const printJson = (json: object): void => terminal.out(`${JSON.stringify(json, null, 2)}\n`);
  const complain = (text: string): void => terminal.error(withoutPasswords(text));
  const perform = async (load: Loader, command: Command): Promise<void> => {
    const flags = command.opts<CommonFlags>();
    requireGatewayForOptions(command.opts());
    const overrides =
      flags.set === undefined ? [] : flags.set.map((await import('../scenario/overrides.js')).parseOverride);
    const say = (line = ''): void => (flags.json ? undefined : terminal.out(`${printable(line)}\n`));
    const outputs = new Outputs();
    const context = { overrides, say, outputs };
    const outcome = await (await load()).default(command.processedArgs[0] as never, flags as never, context);
    const { unwritten } = outputs;
    const problems = unwritten.map(({ file, error }) => `could not write ${file}: ${error}`);
    for (const problem of problems) complain(`error: ${printable(problem)}\n`);
    // A failure keeps its own exit code, and a pass whose files are missing is an error.
    exitCode = outcome.exitCode === EXIT.ok && problems.length > 0 ? EXIT.badInput : outcome.exitCode;
    const problemsJson = problems.length === 0 ? {} : { error: problems.join('\n'), unwritten };
    if (flags.json) printJson({ ok: exitCode === EXIT.ok, ...outcome.json, ...problemsJson });
  };
  const program = createProgram(perform);
  for (const command of [program, ...program.commands])
    command.configureOutput({ writeOut: terminal.out, writeErr: complain });
  try {
    await program.parseAsync(argv, { from: 'user' });
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return EXIT.ok;
    if (!(error instanceof CommanderError)) complain(`${printable(explain(error))}\n`);
    const message = error instanceof Error ? error.message.replace(/^error: /, '') : String(error);
    if (argv.includes('--json')) printJson({ ok: false, error: withoutPasswords(message) });
    return EXIT.badInput;
  }
}

/** Setting one with no gateway to read it would change nothing, and pass. */
function requireGatewayForOptions({ gateway = 'bug:', set = [], vary = [] }: CommonFlags & { vary?: string[] }): void {
  const option = [...set, ...vary].find((text) => /^\s*gateway\.options\b/.test(text));
  if (option !== undefined && gateway.startsWith('bug:')) {
    throw new InputError(`${option}: the bundled gateway has no options; add --gateway with your own`);
  }
}

/** Only a fault of gatesim's own gets a stack trace. It must not look like a verdict, so it too exits with 2. */
function explain(error: unknown): string {
  const isFromSystem = error instanceof Error && 'syscall' in error;
  if (error instanceof InputError || isFromSystem) return error.message.replace(/^/gm, 'error: ');
  return `gatesim itself has failed; please report this.\n${error instanceof Error ? error.stack : String(error)}`;
}

/** An error may quote a mistyped command line, and go to a CI log. */
function withoutPasswords(text: string): string {
  return text.replace(/\b(rediss?:\/\/)\S*@/g, '$1…@');
}
