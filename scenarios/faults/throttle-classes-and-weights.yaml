name: Several limits apply at once, each to its own messages and weights
venue:
  throttle:
    - { limit: 4, per: 1s, applies: [new, replace], weights: { replace: 3 } }
    - { limit: 10, per: 1s, applies: [cancel] }
gateway: { window: off }
steps:
  - { at: 0ms, new: { id: A, side: buy, qty: 1, price: 99.99 } }
  - { at: 1ms, replace: { id: A, qty: 2 } }
  - { at: 2ms, new: { id: B, side: buy, qty: 1, price: 99.99 } }
  - { at: 3ms, cancel: A }
expect: { states: { A: cancelled, B: rejected }, throttleRejects: 1, cancelMaxNs: 120us }
