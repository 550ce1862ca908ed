import { InputError } from '../scenario/problem.js';
import type { Subject } from '../world/subject.js';
import { type Batch, type BatchResult, runBatch } from './batch.js';

/** Where batches run. */
export interface BatchRunner {
  /** How many to have under way at once. */
  readonly width: number;
  run(batch: Batch): Promise<BatchResult>;
  close(): Promise<void>;
}

export function inThisThread(gateway: Subject): BatchRunner {
  return { width: 1, run: (batch) => runBatch(batch, gateway), close: async () => {} };
}

/** Each worker loads the gateway that `spec` names for itself. */
export async function onWorkerThreads(spec: string | undefined, workers: number): Promise<BatchRunner> {
  const { Piscina } = await import('piscina');
  const filename = new URL('./worker.js', import.meta.url).href;
  const pool = new Piscina<Batch, BatchResult>({
    filename,
    minThreads: workers,
    maxThreads: workers,
    workerData: { spec },
  });
  const revive = (error: Error): never => {
    throw error.stack?.startsWith('InputError') ? new InputError(error.message) : error;
  };
  return { width: 2 * workers, run: (batch) => pool.run(batch).catch(revive), close: () => pool.destroy() };
}
