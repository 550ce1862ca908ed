name: A decimal limit holds for a fractional quantity and for a very large one
instruments:
  BTCUSDT: { tick: 0.01, lot: 0.000000000001 }
gateway: { maxLong: 100.3 }
steps:
  - { at: 0ms, new: { id: A, symbol: BTCUSDT, side: buy, qty: 100.1, price: 60000.01 }, result: sent }
  - { at: 10ms, new: { id: B, symbol: BTCUSDT, side: buy, qty: 0.2, price: 60000 }, result: sent }
  - { at: 20ms, new: { id: C, symbol: BTCUSDT, side: buy, qty: 0.000000000001, price: 60000 }, result: exposure }
  - { at: 30ms, trade: { symbol: BTCUSDT, side: sell, qty: 101 } }
expect: { position: 100.3, states: { A: filled, B: filled } }
