/** Wordings that venues use. Limits on open orders, size or price are other limits, and must not match. */
const WORDINGS = [
  /throttl|\bpacing\b|\bflood|\bbanned\b|\bslow down\b/,
  /\brate ?limit|\brate\b.{0,20}\b(exceed|breach|violat|too high)|\b(exceed|max|excessive)\w*\b.{0,30}\brate\b/,
  /\btoo (many|much|frequent) ?(new ?orders|requests?|messages|msgs|calls|cancels)|\btoo frequent/,
  /\b(message|msg|messaging|request|transaction|mps|tps)s? (rate|limit|quota)|\bvolume controls?\b/,
  /\b(messages|msgs|requests|orders|transactions) ?(per|\/) ?(\d+ ?)?(s|sec|seconds?|min|minutes?)\b/,
  /^\s*(429|418)\s*$|\b(http|status|code|error)\W{0,3}(429|418)\b(?!\.\d)/,
];
const RATE_LIMIT = new RegExp(WORDINGS.map(({ source }) => source).join('|'), 'i');

/** Whether the text of a reject or logout says that the client sent too fast. */
export function mentionsRateLimit(text: string): boolean {
  const words = text
    .slice(0, 1000)
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/[_-]/g, ' ');
  return RATE_LIMIT.test(words);
}
