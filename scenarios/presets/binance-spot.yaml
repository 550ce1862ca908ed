# The order count binds first. A replace is a cancel and a new order, and a lost fill is found by polling.
name: binance-spot keeps under its order count, and polls
venue: { profile: binance-spot }
strategy: { kind: flood, rate: 15, qty: 1, price: 90, orders: 180 }
steps:
  - { at: 0ms, new: { id: A, side: buy, qty: 10, price: 99.99 } }
  - { at: 10ms, replace: { id: A, qty: 10, price: 99.98 } }
  - { at: 20ms, drop: { report: fill } }
  - { at: 20ms, trade: { side: sell, qty: 4 } }
expect: { states: { A: partial }, position: 4, refusedThrottle: { min: 1 }, throttleRejects: 0, bans: 0 }
