name: A replace, a duplicate, a crash and a kill
venue: { profile: fix }
steps:
  - { at: 0ms, new: { id: A, side: buy, qty: 100, price: 25 } }
  - { at: 1ms, duplicate: { report: fill } }
  - { at: 2ms, trade: { side: sell, qty: 30 } }
  - { at: 3ms, replace: { id: A, qty: 50, price: 25 } }
  - { at: 4ms, crash: { for: 1s } }
  - { at: 5s, new: { id: B, side: sell, qty: 10, price: 26 } }
  - { at: 6s, kill: true }
expect: { position: 30, openOrders: 0 }
