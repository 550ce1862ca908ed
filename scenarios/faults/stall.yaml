name: A stalled venue releases its reports at once
gateway: { maxLong: 10 }
steps:
  - { at: 0ms, stall: { for: 3s } }
  - { at: 0ms, new: { id: A, side: buy, qty: 10, price: 99.99 } }
  - { at: 1ms, trade: { side: sell, qty: 4 } }
  - { at: 2ms, cancel: A }
  - { at: 2s, expect: { position: 0, venuePosition: 4, worstLong: 10, disconnects: 0 } }
expect: { states: { A: cancelled }, position: 4, worstLong: 4, breaks: 0 }
