name: A currency pair trades in lots of 1,000, at five decimals
venue: { profile: fix }
instruments:
  EURUSD: { tick: 0.00001, lot: 1000 }
gateway: { maxLong: 250500 }
steps:
  - { at: 0ms, new: { id: A, symbol: EURUSD, side: buy, qty: 250000, price: 1.08505 } }
  - { at: 1ms, new: { id: B, symbol: EURUSD, side: buy, qty: 500, price: 1.08504 }, result: invalid }
  - { at: 2ms, new: { id: C, symbol: EURUSD, side: buy, qty: 1000, price: 1.08504 }, result: exposure }
  - { at: 3ms, trade: { side: sell, qty: 100000, price: 1.08506 } }
  - { at: 4ms, trade: { side: sell, qty: 100000, price: 1.08505 } }
  - { at: 5ms, replace: { id: A, qty: 50000, price: 1.08506 } }
expect: { position: 100000, worstLong: 150000, fills: 1 }
