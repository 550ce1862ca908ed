export type { ClientCodec, DecodedFrame } from './codec.js';
export { fixClientCodec } from './fix/client-codec.js';
export { ouchClientCodec } from './ouch/client-codec.js';
