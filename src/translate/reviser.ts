export type { Amendments } from './exec-id-aliases.js';
