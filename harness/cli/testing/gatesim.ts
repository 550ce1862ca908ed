import { main } from '../main.js';

/** Runs a command line in this process. */
export async function gatesim(...argv: string[]) {
  const printed = { out: '', error: '' };
  const code = await main(argv, {
    out: (text) => {
      printed.out += text;
    },
    error: (text) => {
      printed.error += text;
    },
  });
  return { code, ...printed, json: argv.includes('--json') ? JSON.parse(printed.out) : undefined };
}
