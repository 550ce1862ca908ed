# The gateway's backoff has grown before the second outage, and is no shorter after it. Its grace period is as long.
name: Refused queries from before an outage still count towards the time to recover
steps:
  - { at: 0s, reject: { request: any, reason: throttle, count: 12 } }
  - { at: 0s, disconnect: { for: 10us } }
  - { at: 1min, disconnect: { for: 2min } }
  - { at: 5min, new: { id: A, side: sell, qty: 1, price: 99.99 } }
  - { at: 15min, new: { id: B, side: sell, qty: 1, price: 99.99 }, result: sent }
expect: { refusedOffline: 1 }
