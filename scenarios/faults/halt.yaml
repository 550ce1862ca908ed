name: A halt refuses orders and trades, but not cancels
steps:
  - { at: 0ms, new: { id: A, side: buy, qty: 10, price: 99.99 }, times: 2 }
  - { at: 1ms, halt: { for: 1s } }
  - { at: 2ms, trade: { side: sell, qty: 20 } }
  - { at: 2ms, new: { id: B, side: buy, qty: 10, price: 99.99 } }
  - { at: 2ms, cancel: A }
  - { at: 500ms, expect: { states: { A: cancelled, B: rejected }, venuePosition: 0 } }
  - { at: 2s, trade: { side: sell, qty: 4 } }
  - { at: 3s, halt: { for: 1s, cancels: true } }
expect: { states: { A#2: cancelled }, position: 4, worstLong: 4 }
