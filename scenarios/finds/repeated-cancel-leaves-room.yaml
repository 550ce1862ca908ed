# The cancel worked and its report was lost. The venue takes one request at a time, and only a query can tell.
name: A repeated cancel does not crowd out the query behind it
venue: { profile: rest, dropCopy: off, throttle: { limit: 1, per: 100ms } }
gateway: { window: off }
steps:
  - { at: 0s, new: { id: A, side: buy, qty: 10, price: 99.99 } }
  - { at: 1s, drop: { report: cancelled } }
  - { at: 1s, cancel: A }
expect: { states: { A: cancelled }, worstLong: 0 }
