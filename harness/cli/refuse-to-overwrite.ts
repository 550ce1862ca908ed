import { statSync } from 'node:fs';
import { InputError } from '../formats/input-error.js';

/** A log may be the only record of an incident. */
export function refuseToOverwrite(output: string, logs: readonly string[]): void {
  const identity = (file: string): string | undefined => {
    const stats = statSync(file, { throwIfNoEntry: false, bigint: true });
    return stats?.isFile() ? `${stats.dev} ${stats.ino}` : undefined;
  };
  if (identity(output) !== undefined && logs.map(identity).includes(identity(output)))
    throw new InputError(`${output}: this is one of the logs; write to another file`);
}
