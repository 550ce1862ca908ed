# The process dies after it has journalled the reject, and before it has written its session file.
name: A Retry-After that only the journal has still delays the next login
network: { protocol: fix44 }
venue: { profile: cme-ilink3 }
steps:
  - { at: 0s, reject: { request: new, reason: throttle, retryAfter: 130s } }
  - { at: 0s, new: { id: A, side: buy, qty: 1, price: 99.99 } }
  - { at: 1us, crash: { for: 10us, afterWrites: 1 } }
expect: { blindNs: { min: 129s } }
