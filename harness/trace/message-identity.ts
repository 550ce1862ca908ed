/** Far more messages than a page shows. */
const NAMES_MAX = 100_000;

/** What a message says at both ends of any wire, and what tells it from the other messages about its order. */
interface Named {
  readonly kind: string;
  readonly id?: unknown;
  readonly newId?: unknown;
  readonly queryId?: unknown;
  readonly request?: unknown;
  readonly execId?: unknown;
  readonly execQty?: unknown;
  readonly openQty?: unknown;
}

/**
 * Returns a function that gives one object for a message, whether it is seen at its sender or at its receiver. Over
 * bytes the receiver has a decoded copy, so there the two are matched by what they say.
 */
export function messageIdentity(isOverBytes: boolean): (message: Named) => object {
  if (!isOverBytes) return (message) => message;
  const firstByName = new Map<string, object>();
  return (message) => {
    const { kind, id, newId, queryId, request, execId, execQty, openQty } = message;
    const name = [kind, queryId ?? id, newId, request, execId, execQty, kind === 'cancelled' && openQty].join(' ');
    if (firstByName.size >= NAMES_MAX) firstByName.clear();
    if (!firstByName.has(name)) firstByName.set(name, message);
    return firstByName.get(name) as object;
  };
}
