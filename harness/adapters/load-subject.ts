import { BUNDLED_GATEWAY, type Subject } from '../nodes/subject.js';

/** Loads the gateway that `--gateway` names. A wrong name is an `InputError`, never a fall-back to the bundled one. */
export async function loadSubject(spec: string | undefined): Promise<Subject> {
  if (spec === undefined) return BUNDLED_GATEWAY;
  if (spec.startsWith('bug:'))
    return (await import('../bugs/catalogue.js')).bugNamed(spec.slice('bug:'.length)).subject;
  if (spec.startsWith('exec:')) return (await import('./load-process.js')).loadProcess(spec);
  return (await import('./load-module.js')).loadModule(spec);
}

/** Loads the gateway, and closes it however the work ends. */
export async function withSubject<Result>(
  spec: string | undefined,
  work: (subject: Subject) => Promise<Result>,
): Promise<Result> {
  const subject = await loadSubject(spec);
  try {
    return await work(subject);
  } finally {
    await subject.close?.();
  }
}
