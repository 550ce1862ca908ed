name: A fixed window accepts a burst that straddles its end
venue: { throttle: { limit: 3, per: 1s, window: fixed } }
gateway: { window: off }
steps:
  - { at: 0ms, new: { id: A, side: buy, qty: 1, price: 99.99 } }
  - { at: 990ms, new: { id: B, side: buy, qty: 1, price: 99.99 }, times: 2 }
  - { at: 1010ms, new: { id: C, side: buy, qty: 1, price: 99.99 }, times: 4 }
expect: { states: { C#3: live, C#4: rejected }, openOrders: 6, throttleRejects: 1 }
