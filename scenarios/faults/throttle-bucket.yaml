name: A venue's token bucket passes its burst, then its rate
venue: { throttle: { limit: 10, per: 1s, window: bucket, burst: 3 } }
gateway: { window: off }
steps:
  - { at: 0ms, new: { id: A, side: buy, qty: 1, price: 99.99 }, times: 4 }
  - { at: 150ms, new: { id: B, side: buy, qty: 1, price: 99.99 }, times: 2 }
expect: { states: { A#3: live, A#4: rejected, B: live, B#2: rejected }, throttleRejects: 2 }
