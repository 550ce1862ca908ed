name: A partial cancel by the venue frees only its part
steps:
  - { at: 0ms, new: { id: A, side: buy, qty: 10, price: 99.99 } }
  - { at: 1ms, venueCancel: { id: A, qty: 3 } }
  - { at: 2ms, expect: { states: { A: live }, worstLong: 7 } }
  - { at: 3ms, trade: { side: sell, qty: 2 } }
  - { at: 4ms, venueCancel: { id: A } }
expect: { states: { A: cancelled }, position: 2, worstLong: 2, breaks: 0 }
