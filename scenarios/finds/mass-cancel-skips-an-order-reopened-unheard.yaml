# When the mass cancel is asked for, the gateway takes A to be filled. So it owes no repeat when the venue refuses it.
name: A refused mass cancel need not be repeated for an order that a bust had reopened unheard
steps:
  - { at: 0s, new: { id: A, side: buy, qty: 1, price: 99.99 } }
  - { at: 200us, fill: { id: A, qty: 1 } }
  - { at: 250us, bust: { id: A } }
  - { at: 250us, reject: { request: massCancel, reason: risk } }
  - { at: 250us, cancelAll: true }
  - { at: 30s, cancel: A }
expect: { states: { A: cancelled } }
