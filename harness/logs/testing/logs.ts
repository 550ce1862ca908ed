import { frameFix } from '../../../src/wire/fix/framing.js';
import { scratchFolder } from '../../scenario/testing/folder.js';
import { LogLedger } from '../audit/ledger.js';
import { summarize } from '../audit/summary.js';

/**
 * FIX messages from short lines such as `> D 11=A 38=100`, where `>` is the client's and `<` the venue's. Each takes
 * the next number and comes 1 ms later, unless it has its own `34=` or `@SECONDS`. A `~` is a space.
 */
export function fix(script: string, { version = 'FIX.4.4', client = 'DESK', venue = 'EXCH', date = '20240301' } = {}) {
  const seqs = { '>': 0, '<': 0 };
  let atMs = 0;
  return script
    .trim()
    .split(/\s*\n\s*/)
    .map((line) => {
      const [way, type, ...words] = line.split(/\s+/);
      const at = words.find((word) => word.startsWith('@'));
      atMs = at === undefined ? atMs + 1 : Math.round(1000 * Number(at.slice(1)));
      const given = words
        .filter((word) => word !== at)
        .map((word) => word.split('='))
        .map(([tag, value]) => [Number(tag), value?.replaceAll('~', ' ')]);
      const own = (tag) => given.find((field) => field[0] === tag)?.[1];
      const seq = Number(own(34) ?? seqs[way] + 1);
      seqs[way] = own(43) === 'Y' ? Math.max(seq, seqs[way]) : seq;
      const time = new Date(10 * 3_600_000 + atMs).toISOString().slice(11, 23);
      const [from, to] = way === '>' ? [client, venue] : [venue, client];
      const header = [
        [35, type],
        [49, from],
        [56, to],
        [34, seq],
        [52, `${date}-${time}`],
      ];
      const instrument = ['D', '8', 'AE'].includes(type)
        ? [
            [55, own(55) ?? 'ABC'],
            [54, own(54) ?? 1],
          ]
        : [];
      return frameFix({
        version,
        fields: [...header, ...instrument, ...given.filter(([tag]) => ![34, 54, 55].includes(tag))],
      });
    });
}

export const LOGON = '> A 108=30\n< A 108=30\n';
export const PLACED = '> D 11=A 38=100 40=2 44=10\n< 8 11=A 37=V1 17=a 150=0 39=0 14=0 151=100\n';
export const FILL = '< 8 11=A 37=V1 17=E1 150=F 39=1 32=40 31=10 14=40 151=60';
export const HEALTHY = `${LOGON}${PLACED}${FILL}
  > F 11=B 41=A
  < 8 11=B 41=A 37=V1 17=c 150=4 39=4 14=40 151=0`;

export function logFolder() {
  const { folder, save } = scratchFolder();
  const saveLog = (lines, name = 'case.log') => save(Array.isArray(lines) ? `${lines.join('\n')}\n` : lines, name);
  const audit = async (...logs) =>
    summarize(await new LogLedger().read(logs.map((lines, index) => saveLog(lines, `${index}.log`))));
  return { folder, save, saveLog, audit };
}

export function found({ findings }) {
  return findings.map(({ kind, line }) => `${kind} ${line}`);
}

/** The findings and what was not judged, marked as the terminal marks them. Empty only for a clean log. */
export function outcome({ findings, unjudged }) {
  const marked = (mark, items) => items.map(({ kind, line }) => `${mark} ${kind} ${line}`);
  return [...marked('✗', findings), ...marked('?', unjudged)];
}
