/**
 * `logon` restarts both numberings at the next login, and says so. `logonAndAsk` also asks for everything from 1.
 * `unsignalled` restarts without a word. `forget` keeps the numbers, and loses the stored reports.
 */
export const RESET_KINDS = ['logon', 'logonAndAsk', 'unsignalled', 'forget'] as const;

export type ResetKind = (typeof RESET_KINDS)[number];
