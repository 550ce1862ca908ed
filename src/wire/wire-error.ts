/** Bytes that break their protocol, or a value that the protocol cannot carry. */
export class WireError extends Error {
  override readonly name = 'WireError';
}
