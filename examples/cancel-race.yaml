name: An order counts against the limit until the venue has cancelled it
network: { toVenue: 1ms, fromVenue: 1ms }
gateway: { maxLong: 100 }
steps:
  - { at: 0ms, new: { id: A, side: buy, qty: 100, price: 25.00 } }
  - { at: 5ms, cancel: A }
  # The cancel is on its way, so A can still fill and there is no room for B.
  - { at: 5.2ms, new: { id: B, side: buy, qty: 100, price: 25.00 }, result: exposure }
  - { at: 5.5ms, trade: { side: sell, qty: 60 } }
expect: { states: { A: cancelled }, position: 60 }
