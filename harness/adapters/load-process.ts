import { InputError } from '../formats/input-error.js';
import { GatewayError, type Subject } from '../nodes/subject.js';
import { guard } from './guard.js';
import { LineProcess } from './line-process.js';
import type { OwnOptions } from './own-options.js';
import { Conversation } from './stdio-protocol.js';
import { GatewayHang, oneAtATime, Supervisor } from './supervisor.js';
import { START_LIMIT_LEAST_MS, timeLimitMs } from './time-limit.js';

/** Roughly what it takes to stop a process and start another. */
const RESTART_COST_MS = 100;

/** A program in any language. One process serves every run, until it fails; the next run then gets a new one. */
export async function loadProcess(
  spec: string,
  command: string,
  startLimitMs = START_LIMIT_LEAST_MS,
): Promise<Subject> {
  if (command.trim() === '')
    throw new InputError(`--gateway ${spec}: write a command, such as "exec:python3 gateway.py"`);
  const limitMs = timeLimitMs();
  let conversation: Conversation;
  let defaults: OwnOptions = {};
  let isStopped = false;

  /** After an error nothing is known of its state, so it is stopped. */
  const stoppingOnError = async (work: Promise<void>): Promise<void> => {
    try {
      await work;
    } catch (error) {
      if (!(error instanceof GatewayError)) throw error;
      isStopped = true;
      await conversation.process.stop('now');
      const hint = error instanceof GatewayHang ? '; does it flush stdout after each line?' : '';
      throw new GatewayError(error.message + (conversation.process.lastWords || hint), { cause: error });
    }
  };
  const launch = (): Promise<void> => {
    const supervisor = new Supervisor(Math.max(limitMs, startLimitMs), null);
    conversation = new Conversation(new LineProcess(command));
    isStopped = false;
    supervisor.enter('"hello"');
    const greet = async (): Promise<void> => {
      defaults = await conversation.greet();
    };
    return stoppingOnError(supervisor.watch(greet));
  };

  await launch().catch((error: Error) => {
    throw new InputError(`--gateway ${spec}: ${error.message}`);
  });
  const guarded = guard((setup) => conversation.start(setup), defaults, limitMs, null);
  const inTurn = oneAtATime();
  return {
    spec,
    create: guarded.create,
    supervise: (play) =>
      inTurn(async () => {
        if (isStopped || !conversation.process.isAlive) await launch();
        conversation.process.forgetStderr();
        await stoppingOnError(guarded.supervise(play));
      }),
    errorCostMs: ({ cause }) => RESTART_COST_MS + (cause instanceof GatewayHang ? limitMs : 0),
    close: () => conversation.process.stop('gently'),
  };
}
