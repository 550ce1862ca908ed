name: Above a second threshold the venue ends the session
venue: { throttle: { limit: 2, per: 1s, window: fixed, terminateAbove: 4 } }
gateway: { window: off }
steps:
  - { at: 0ms, new: { id: A, side: buy, qty: 1, price: 99.99 }, times: 6 }
  - { at: 1ms, expect: { throttleRejects: 2, disconnects: 1, worstLong: 4 } }
expect: { states: { A: cancelled, A#3: rejected }, openOrders: 0, worstLong: 0, breaks: 0 }
