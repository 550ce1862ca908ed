# The backoff is at most a few seconds, and may not stand in for a longer wait that the venue has named.
name: The backoff never shortens a Retry-After
venue: { profile: rest }
gateway: { detector: { ceiling: 100ms, maxBackoff: 1s } }
steps:
  - { at: 0ms, delay: { report: ack, by: 200ms } }
  - { at: 0ms, new: { id: A, side: buy, qty: 1, price: 99.99 } }
  - { at: 1ms, reject: { request: new, retryAfter: 30s } }
  - { at: 1ms, new: { id: B, side: buy, qty: 1, price: 99.99 } }
  - { at: 1s, expect: { latencyAlerts: 1, throttleRejects: 1 } }
  - { at: 5s, new: { id: C, side: buy, qty: 1, price: 99.99 }, times: 6, every: 5s, result: throttle }
  - { at: 30s, expect: { requests: 2 } }
  - { at: 31s, new: { id: D, side: buy, qty: 1, price: 99.99 }, result: sent }
expect: { states: { A: live, B: rejected, D: live } }
