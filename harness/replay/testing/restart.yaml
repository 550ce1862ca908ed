name: A journal with every type of entry
venue: { cancelOnDisconnect: false }
gateway: { maxLong: 100, closedOrdersKept: 1 }
steps:
  - { at: 0ms, new: { id: A, side: buy, qty: 60, price: 99.99 } }
  - { at: 1ms, trade: { side: sell, qty: 20 } }
  - { at: 2ms, new: { id: B, side: buy, qty: 50, price: 99.98 }, times: 36, result: exposure }
  - { at: 3ms, replace: { id: A, qty: 50, price: 99.98 } }
  - { at: 4ms, new: { id: C, side: sell, qty: 5, price: 101 } }
  - { at: 5ms, crash: { for: 1s } }
  - { at: 500ms, trade: { side: sell, qty: 10 } }
  - { at: 5s, new: { id: D, side: buy, qty: 31, price: 99.9 }, result: exposure }
  - { at: 5s, cancel: C }
