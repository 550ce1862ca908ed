name: The venue sees a gap in the gateway's numbers, and the cancel gets through
venue: { profile: fix }
steps:
  - { at: 0ms, new: { id: A, side: buy, qty: 10, price: 99.99 } }
  - { at: 1ms, drop: { request: cancel } }
  - { at: 1ms, cancel: A }
  - { at: 500ms, expect: { states: { A: pendingCancel }, worstLong: 10 } }
expect: { states: { A: cancelled }, worstLong: 0, disconnects: 0 }
