# Without in-flight mitigation a replace sets the open quantity anew. Cancels have a counter of their own.
name: cme-ilink3 keeps under both counters
venue: { profile: cme-ilink3 }
gateway: { rate: 5000 }
strategy: { kind: flood, rate: 1000, qty: 1, price: 90, orders: 2000 }
steps:
  - { at: 0ms, new: { id: A, side: buy, qty: 10, price: 99.99 } }
  - { at: 1ms, replace: { id: A, qty: 5 } }
  - { at: 1050us, fill: { id: A, qty: 2 } }
  - { at: 1800ms, expect: { states: { A: partial }, position: 2, worstLong: 7, refusedThrottle: { min: 1 } } }
  - { at: 1800ms, cancel: A, result: sent }
expect: { states: { A: cancelled }, orders: { max: 1500 }, venueRejects: 0, disconnects: 0 }
