import { workerData } from 'piscina';
import { loadSubject } from '../adapters/load-subject.js';
import { type Batch, type BatchResult, runBatch } from './batch.js';

const subject = loadSubject((workerData as { spec: string | undefined }).spec);

export default async function work(batch: Batch): Promise<BatchResult> {
  return runBatch(batch, await subject);
}
