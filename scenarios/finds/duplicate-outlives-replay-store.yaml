name: A fill is booked from its second copy when the venue has lost the first
venue: { profile: fix }
steps:
  - { at: 0ms, new: { id: A, side: buy, qty: 10, price: 99.99 } }
  - { at: 1ms, duplicate: { report: fill, after: 5ms } }
  - { at: 1ms, trade: { side: sell, qty: 4 } }
  - { at: 1ms, disconnect: { for: 10ms } }
  - { at: 2ms, resetSequence: forget }
expect: { states: { A: cancelled }, position: 4, breaks: 0 }
