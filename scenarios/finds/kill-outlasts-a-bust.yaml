name: An order that a bust puts back to work after a kill is cancelled
steps:
  - { at: 0ms, new: { id: A, side: buy, qty: 10, price: 99.99 } }
  - { at: 1ms, trade: { side: sell, qty: 10 } }
  - { at: 2ms, kill: true }
  - { at: 1s, bust: { id: A } }
expect: { states: { A: cancelled }, position: 0, worstLong: 0 }
