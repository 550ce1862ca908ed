/** A frame names its file by path or by URL. */
function spellingsOf(folder: string): string[] {
  const url = new URL(folder, import.meta.url);
  return [url.href, decodeURIComponent(url.pathname)];
}

const HARNESS = spellingsOf('../');
const BUNDLED_GATEWAY = spellingsOf('../../src/');
const RUNTIME_FRAME = /[( ]node:|\((<anonymous>|native|index \d+)\)$|node_modules[\\/]jiti[\\/]/;
const FRAMES_MAX = 20;
const CAUSES_MAX = 3;

/** A thrown value in words, with its stack and its causes. `circumstance` goes between the words and the stack. */
export function describeThrown(thrown: unknown, circumstance = '', causesLeft = CAUSES_MAX): string {
  const cause = thrown instanceof Error && causesLeft > 0 ? thrown.cause : undefined;
  const causeText = cause === undefined ? '' : `\n  caused by ${describeThrown(cause, '', causesLeft - 1)}`;
  return `${inWords(thrown)}${circumstance}${stackOf(thrown)}${causeText}`;
}

/** Anything can be thrown, even an object that cannot be turned into text. */
function inWords(thrown: unknown): string {
  try {
    const text = String(thrown);
    return text === '[object Object]' ? JSON.stringify(thrown) : text;
  } catch {
    return 'an object';
  }
}

/** Text to follow a message: the innermost frame on the same line, and each caller on a line of its own. */
export function stackOf(error: unknown): string {
  return userFrames(error)
    .map((frame, index) => `${index === 0 ? ' ' : '\n    '}${frame}`)
    .join('');
}

/**
 * The frames of an error's stack that are in the user's code, innermost first. They end where the harness called the
 * gateway, so they are the same whichever command, thread or test made the run.
 */
function userFrames(error: unknown): string[] {
  const stack = error instanceof Error && typeof error.stack === 'string' ? error.stack : '';
  const frames = (stack.match(/^ +at .*/gm) ?? []).map((line) => line.trim()).filter((at) => !RUNTIME_FRAME.test(at));
  const isIn = (folder: readonly string[]) => (frame: string) => folder.some((path) => frame.includes(path));
  const [inHarness, inBundled] = [isIn(HARNESS), isIn(BUNDLED_GATEWAY)];
  const start = frames.findIndex((frame) => !inHarness(frame));
  const end = frames.findIndex((frame, index) => index > start && inHarness(frame));
  const inGateway = start < 0 ? [] : frames.slice(start, end < 0 ? undefined : end);
  const own = inGateway.filter((frame) => !inBundled(frame));
  // With none of the user's, it is the bundled gateway that threw.
  return own.length > 0 ? own.slice(0, FRAMES_MAX) : inGateway.slice(0, 1);
}
