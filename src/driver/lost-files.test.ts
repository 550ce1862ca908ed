import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, test, vi } from 'vitest';
import { FixVenue, OuchVenue } from './testing/scripted-venue.js';

const TRUTH = ['filled', 100, 300];
const read = (path) => [path, `${path}.session`].map((one) => readFileSync(one, 'utf8'));
const linesOf = (text) => text.split(/(?<=\n)/);

function restore(venue, journal, session) {
  writeFileSync(venue.journal, journal);
  writeFileSync(`${venue.journal}.session`, session);
  return venue;
}

/** The venue's side of a session in which A 100 and B 200 are accepted, and A fills. The stored files had the same. */
const SCRIPTS = {
  fix44: {
    Venue: FixVenue,
    accept: (venue, id, qty) => venue.report(`37=V${id}|11=${id}|150=0|39=0|14=0|151=${qty}`),
    fill: (venue) => venue.say('35=0').report('17=X1|150=F|39=2|32=100|31=10|14=100|151=0'),
  },
  ouch: { Venue: OuchVenue, accept: (venue, id, qty) => venue.accept(id, qty), fill: (venue) => venue.fill(100, 1) },
};

describe.each(Object.entries(SCRIPTS))('over %s', (protocol, { Venue, accept, fill }) => {
  /** Returns the venue, and both files as they were before the first order and at the end. */
  function traded(options) {
    const venue = new Venue(options).start();
    const early = read(venue.journal);
    venue.buy('A');
    accept(venue, 1, 100).buy('B', { qty: 200 });
    fill(accept(venue, 2, 200));
    return [venue.stop(), early, read(venue.journal)];
  }

  test('a journal cut at or within any line is refused, and left as it is', () => {
    const [venue, , [journal, session]] = traded();
    const ends = [0, ...[...journal.matchAll(/\n/g)].flatMap(({ index }) => [index - 9, index, index + 1])];
    for (const end of ends.slice(0, -1)) {
      expect(() => restore(venue, journal.slice(0, end), session).start()).toThrow(/has lost \d+|is empty/);
      expect(read(venue.journal)).toEqual([journal.slice(0, end), session]);
    }
    expect([restore(venue, journal, session).start().belief, venue.gateway.isReady]).toEqual([TRUTH, true]);
  });

  test('so is one that has lost a line in the middle, a kill that was never sent, or part of a checkpoint', () => {
    const [venue, , [journal, session]] = traded({ settings: { maxLong: 300, maxShort: 0, closedOrdersKept: 1 } });
    expect(() => restore(venue, linesOf(journal).toSpliced(5, 1).join(''), session).start()).toThrow('has lost 1 ');
    const lastLineIsMissed = () => {
      const [whole, itsSession] = read(venue.stop().journal);
      expect(() => restore(venue, linesOf(whole).slice(0, -1).join(''), itsSession).start()).toThrow('has lost 1 ');
      restore(venue, whole, itsSession).start();
    };
    restore(venue, journal, session).start();
    while (!read(venue.journal)[0].includes('checkpoint')) venue.buy('refused');
    lastLineIsMissed();
    venue.socket.destroy();
    venue.wait(5).ask({ kind: 'kill' });
    lastLineIsMissed();
    expect(venue.belief).toEqual(TRUTH);
  });

  test('an older, missing or foreign file beside the other is refused', () => {
    const [, , [foreign]] = traded();
    const [venue, [oldJournal, oldSession], [journal, session]] = traded();
    expect(() => restore(venue, oldJournal, session).start()).toThrow('has lost');
    expect(() => restore(venue, journal, oldSession).start()).toThrow('is older than');
    expect(() => restore(venue, foreign, session).start()).toThrow('not written together');
    rmSync(restore(venue, journal, session).journal);
    expect(() => venue.start()).toThrow('restore the journal');
    rmSync(`${restore(venue, journal, session).journal}.session`);
    expect(() => venue.start()).toThrow('missing or empty');
  });

  test('with both files older, the orders that the venue reports stop trading, through a restart too', () => {
    const [venue, early] = traded();
    expect(
      restore(venue, ...early)
        .start()
        .buy('C'),
    ).toBe('offline');
    expect(venue.alerts.join()).toContain('not in the journal');
    expect(venue.stop().start().buy('C')).toBe('offline');
  });

  test('a crash within the last turn, before its numbers are stored, restarts with the truth', () => {
    const venue = new Venue().start();
    venue.buy('A');
    const [before, session] = read(accept(venue, 1, 100).journal);
    const [after] = read(fill(venue).journal);
    for (const end of [before.length, before.length + 30, after.length]) {
      restore(venue.stop(), after.slice(0, end), session).start();
      expect([venue.belief, venue.gateway.isReady, venue.breaks]).toEqual([['filled', 100, 100], true, []]);
    }
  });

  describe('the files of release 0.1.0', () => {
    const [journal, session] = read(fileURLToPath(new URL(`testing/release-0.1.0/${protocol}.jsonl`, import.meta.url)));

    function reopened(keptJournal) {
      const venue = new Venue();
      vi.setSystemTime(JSON.parse(linesOf(session)[0]).originEpochMs + 60_000);
      if (protocol === 'fix44') venue.say('35=A');
      fill(accept(accept(venue, 1, 100), 2, 200));
      return restore(venue, keptJournal, session).start();
    }

    test('open whole, and are protected from then on', () => {
      const venue = reopened(journal);
      expect([venue.belief, venue.gateway.isReady, venue.breaks]).toEqual([TRUTH, true, []]);
      expect(() => restore(venue.stop(), journal, read(venue.journal)[1]).start()).toThrow('has lost');
    });

    test.each(linesOf(journal).map((_, index) => index + 1))('cut to %d lines, give the truth or no order', (count) => {
      const venue = reopened(linesOf(journal).slice(0, count).join(''));
      const hasEveryOrder = linesOf(journal).findLastIndex((line) => line.includes('"type":"sent"')) < count;
      if (hasEveryOrder) expect([venue.belief, venue.gateway.isReady]).toEqual([TRUTH, true]);
      else expect(venue.buy('C', { qty: 1 })).toBe('offline');
    });
  });
});
