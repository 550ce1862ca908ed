name: A request held up past its time to live is refused, and never trades
venue: { profile: rest }
steps:
  - { at: 0ms, delay: { request: new, by: 10s } }
  - { at: 0ms, new: { id: A, side: buy, qty: 10, price: 99.99 } }
  - { at: 2s, expect: { worstLong: 10 } }
  - { at: 9s, expect: { worstLong: 0 } }
  - { at: 11s, trade: { side: sell, qty: 10 } }
expect: { venuePosition: 0, venueRejects: 1, openOrders: 0, breaks: 0 }
