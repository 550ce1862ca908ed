import { z } from 'zod';
import { scenarioSchema } from './schema.js';

/** What editors use to complete and check scenario files. `npm run schema` writes it out. */
export function scenarioJsonSchema(): object {
  return {
    title: 'gatesim scenario',
    ...z.toJSONSchema(scenarioSchema, { io: 'input', reused: 'ref', target: 'draft-7' }),
  };
}
