# An order that was never acknowledged cannot be cancelled alone here. When the mass cancel that covered it is
# refused, the gateway must go on asking about it.
name: A refused mass cancel does not end the search for a lost order
venue: { profile: fix, cancelBy: venueId }
steps:
  - { at: 0s, new: { id: A, side: sell, qty: 1, price: 100.01 } }
  - { at: 0s, resetSequence: logon }
  - { at: 100ms, reject: { request: massCancel, reason: throttle } }
  - { at: 100ms, cancelAll: true }
expect: { states: { A: rejected }, worstShort: 0 }
