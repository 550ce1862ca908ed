/** Bad input or set-up. Its message is all that the user needs, so it is shown without a stack trace. */
export class InputError extends Error {
  override readonly name = 'InputError';
}
