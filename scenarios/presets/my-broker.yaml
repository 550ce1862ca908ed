name: A profile from a file sets the venue and the gateway's defaults
venue: { profile: my-broker.profile.yaml }
steps:
  - { at: 0ms, new: { id: A, side: buy, qty: 10, price: 99.99 }, times: 4 }
  - { at: 1ms, expect: { orders: 3, refusedThrottle: 1 } }
  - { at: 2s, replace: { id: A, qty: 10, price: 99.98 } }
  - { at: 2s, expect: { worstLong: 40 } }
  - { at: 3s, disconnect: { for: 1s } }
expect: { openOrders: 3, worstLong: 30, disconnects: 1 }
