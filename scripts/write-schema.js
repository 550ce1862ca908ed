import { writeFileSync } from 'node:fs';
import { scenarioJsonSchema } from '../dist/harness/scenario/json-schema.js';

writeFileSync(
  new URL('../scenario.schema.json', import.meta.url),
  `${JSON.stringify(scenarioJsonSchema(), null, 2)}\n`,
);
