# Two fills overtake their acks, so the detector's first round trips are short, and the ordinary ones then seem slow.
name: A backoff has a ground when acks are slower than the fills that overtook them
network: { fromVenue: 15ms, events: 10us }
venue:
  {
    profile: rest,
    throttle:
      [
        { limit: 5, per: 200ms, window: clock, action: queue },
        { limit: 12, per: 2s, window: clock, action: retryAfter, weights: { cancel: 0, massCancel: 0 } },
      ],
  }
steps:
  - { at: 0s, new: { id: A, side: sell, qty: 1, price: 100.01 } }
  - { at: 0s, new: { id: B, side: buy, qty: 1, price: 100.01 } }
  - { at: 0s, new: { id: C, side: buy, qty: 1, price: 100 } }
  - { at: 0s, new: { id: D, side: sell, qty: 1, price: 100.02 } }
  - { at: 3s, times: 2, new: { id: E, side: buy, qty: 1, price: 99.99 } }
