// A small gateway with a bug: it books every fill that it is sent. It is only as complete as its guide needs.
export default function createGateway({ port, settings }) {
  const orders = new Map();
  const positions = new Map();

  function book(fill) {
    const signedQty = fill.side === 'buy' ? fill.execQty : -fill.execQty;
    positions.set(fill.symbol, (positions.get(fill.symbol) ?? 0) + signedQty);
  }

  return {
    declares: { maxLong: settings.maxLong, maxShort: settings.maxShort },
    intent(intent) {
      if (intent.kind === 'new') {
        orders.set(intent.order, { id: orders.size + 1, execIds: new Set() });
        port.send({ ...intent, id: orders.size });
      } else if (intent.kind === 'cancel' && orders.has(intent.order)) {
        port.send({ kind: 'cancel', id: orders.get(intent.order).id });
      } else return 'invalid';
      return 'sent';
    },
    receive(message) {
      if (message.kind !== 'fill') return;
      const { execIds } = [...orders.values()].find(({ id }) => id === message.id);
      book(message);
      execIds.add(message.execId);
    },
    timer() {},
    position: (symbol) => positions.get(symbol) ?? 0,
  };
}
