/**
 * The rates that could have given `hits` in `trials`, missing the true one with a chance of at most `risk`. It inverts
 * Chernoff's bound, which holds for any count, where a normal approximation fails far out in the tail.
 */
export function rateInterval(hits: number, trials: number, risk: number): { low: number; high: number } {
  if (trials === 0) return { low: 0, high: 1 };
  const seen = hits / trials;
  const term = (share: number, rate: number): number => (share === 0 ? 0 : share * Math.log(share / rate));
  const isPlausible = (rate: number): boolean =>
    trials * (term(seen, rate) + term(1 - seen, 1 - rate)) <= Math.log(2 / risk);
  const edgeTowards = (end: number): number => {
    let [inside, outside] = [seen, end];
    for (let step = 0; step < 60; step++) {
      const middle = (inside + outside) / 2;
      if (isPlausible(middle)) inside = middle;
      else outside = middle;
    }
    return outside;
  };
  return { low: edgeTowards(0), high: edgeTowards(1) };
}
