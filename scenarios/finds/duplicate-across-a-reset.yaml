# The reset loses the first copy of the cancellation, and the second arrives. The session has skipped nothing.
name: A duplicate of a report that a reset lost is in sequence
venue: { profile: cme-ilink3 }
steps:
  - { at: 0s, duplicate: { report: any, count: 2, after: 100ms } }
  - { at: 0s, new: { id: A, side: buy, qty: 1, price: 99.99 } }
  - { at: 50ms, resetSequence: logonAndAsk }
  - { at: 50ms, delay: { request: any, by: 50ms } }
expect: { states: { A: cancelled } }
