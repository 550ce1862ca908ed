# A is held up on the way, and B overtakes it. B's answer says nothing of A, which the venue will count when it arrives.
name: A request that was overtaken keeps its place in the window
venue: { profile: rest, throttle: { limit: 2, per: 500ms } }
gateway: { answerTimeout: 5s }
steps:
  - { at: 0ms, delay: { request: new, by: 400ms } }
  - { at: 0ms, new: { id: A, side: buy, qty: 1, price: 99.99 } }
  - { at: 1ms, new: { id: B, side: buy, qty: 1, price: 99.99 } }
  - { at: 600ms, new: { id: C, side: buy, qty: 1, price: 99.99 }, result: sent }
  - { at: 600ms, new: { id: D, side: buy, qty: 1, price: 99.99 }, result: throttle }
  - { at: 901ms, new: { id: E, side: buy, qty: 1, price: 99.99 }, result: sent }
expect: { openOrders: 4, venueRejects: 0 }
