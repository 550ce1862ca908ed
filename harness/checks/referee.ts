export { CANCEL_REPEAT_NS as CANCEL_PATIENCE_NS } from '../invariants/cancel-abandoned.js';
