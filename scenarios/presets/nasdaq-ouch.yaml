# OUCH has no queries and does not answer a cancel of a dead order. A lost order is sent again, and cancelled at once.
name: nasdaq-ouch recovers by replay and by token
venue: { profile: nasdaq-ouch }
steps:
  - { at: 0ms, new: { id: A, side: buy, qty: 10, price: 99.99 } }
  - { at: 1ms, cancel: A }
  - { at: 1050us, trade: { side: sell, qty: 10 } }
  - { at: 2ms, new: { id: B, side: buy, qty: 10, price: 99.99 } }
  - { at: 2050us, disconnect: { for: 1s } }
  - { at: 500ms, expect: { states: { A: filled, B: pendingNew }, worstLong: 20 } }
expect: { states: { B: cancelled }, position: 10, worstLong: 10, venueRejects: 0, queries: 0 }
