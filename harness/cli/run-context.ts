import type { Waivers } from '../fuzz/waivers.js';
import type { Subject } from '../nodes/subject.js';
import type { Scenario } from '../scenario/scenario.js';
import type { CommandContext, CommonFlags } from './command.js';

export interface RunFlags extends CommonFlags {
  readonly trace?: boolean;
  readonly journal?: boolean;
  readonly fixLog?: boolean;
  readonly repeat?: number;
  readonly jitter?: number;
}

export interface RunContext extends CommandContext {
  readonly gateway: Subject;
  readonly flags: RunFlags;
  readonly waivers: Waivers;
}

export interface Job {
  /** `null` for a failed repeat that could not be saved. */
  readonly file: string | null;
  readonly scenario: Scenario;
  /** The name of its output files, without an extension. */
  readonly stem: string;
  /** For a repeat that has failed already: its scenario as YAML. */
  readonly failedRepeat?: string;
}
