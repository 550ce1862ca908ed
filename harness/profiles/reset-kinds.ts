/**
 * `logon` restarts the sequence numbers in both directions at the next login, and says so.
 * `logonAndAsk` also asks for a resend of everything from 1.
 * `unsignalled` restarts them without saying so. `forget` keeps the numbers, and loses the stored reports.
 */
export const RESET_KINDS = ['logon', 'logonAndAsk', 'unsignalled', 'forget'] as const;

export type ResetKind = (typeof RESET_KINDS)[number];
