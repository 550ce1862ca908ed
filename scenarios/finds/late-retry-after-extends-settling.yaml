# The second copy of the reject is replayed after the first wait, and starts another. Settling has to allow for both.
name: A Retry-After that arrives late is given its whole time
venue: { profile: fix }
steps:
  - { at: 0s, new: { id: A, side: sell, qty: 1, price: 99.99 } }
  - { at: 0s, reject: { request: replace, reason: throttle, retryAfter: 400s } }
  - { at: 0s, duplicate: { report: reject, after: 100us } }
  - { at: 200us, replace: { id: A, qty: 1, price: 99.99 } }
  - { at: 400us, crash: { for: 10us } }
  - { at: 403s, disconnect: { for: 10us } }
expect: { states: { A: cancelled } }
