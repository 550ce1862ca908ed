name: What the venue can no longer resend is found by query
venue: { profile: fix, dropCopy: off }
steps:
  - { at: 0ms, new: { id: A, side: buy, qty: 10, price: 99.99 } }
  - { at: 1ms, drop: { report: fill } }
  - { at: 1ms, trade: { side: sell, qty: 4 } }
  - { at: 2ms, resetSequence: forget }
  - { at: 3ms, trade: { side: sell, qty: 1 } }
expect: { position: 5, queries: { min: 1 }, breaks: 0 }
