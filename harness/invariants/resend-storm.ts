import { SECOND_NS } from '../../src/protocol/basics.js';
import type { Invariant } from './invariant.js';

const PATIENCE_NS = SECOND_NS;
const REPEATS_MAX = 5;

/** Resend requests keep to the venue's cap, go one at a time, and do not ask for the same number without end. */
export const resendStorm: Invariant = {
  name: 'resend-storm',
  watch({ clock, rules }, fail) {
    if (rules.session.kind !== 'fix') return {};
    const { resendMax } = rules.session;
    let askedFromSeq = 0;
    let askedAtNs = 0;
    let awaitedSeq = 0;
    /** The first number that the answer to the last request has not supplied. */
    let suppliedToSeq = 0;
    let repeats = 0;
    return {
      read: (frame) => {
        const reachedSeq = frame.kind === 'gapFill' || frame.kind === 'sequenceReset' ? frame.newSeq - 1 : frame.seq;
        if (frame.kind === 'login' || (frame.possDup === true && reachedSeq >= awaitedSeq)) awaitedSeq = 0;
        if (frame.possDup === true && frame.seq === suppliedToSeq) suppliedToSeq = reachedSeq + 1;
        if (frame.kind !== 'login') return;
        askedFromSeq = 0;
        suppliedToSeq = 0;
      },
      wrote: (frame) => {
        if (frame.kind !== 'resendRequest') return;
        const { fromSeq, toSeq } = frame;
        repeats = fromSeq === askedFromSeq ? repeats + 1 : 1;
        if (resendMax !== null && (toSeq === 0 || toSeq - fromSeq >= resendMax)) {
          fail(
            `the session asked for ${fromSeq}..${toSeq || ''}, and the venue resends at most ${resendMax} at a time`,
          );
        } else if (awaitedSeq > 0 && clock.nowNs < askedAtNs + PATIENCE_NS) {
          fail(`the session asked for a resend from ${fromSeq} while the one from ${askedFromSeq} was under way`);
        } else if (fromSeq < suppliedToSeq)
          fail(`the session asked for ${fromSeq}, which the last resend had supplied`);
        else if (repeats > REPEATS_MAX)
          fail(`the session asked for a resend from ${fromSeq} ${repeats} times; the limit is ${REPEATS_MAX}`);
        askedFromSeq = fromSeq;
        suppliedToSeq = fromSeq;
        askedAtNs = clock.nowNs;
        awaitedSeq = toSeq || fromSeq;
      },
    };
  },
};
