# The gateway is set above the venue's 50 a second, and the venue queues the excess without a word.
# The cancels are asked for while new orders are being held back, and go at once.
name: The detector finds a silent queue, and the backoff drains it
venue: { profile: ibkr-tws }
gateway: { window: off, rate: 80 }
strategy: { kind: flood, rate: 80, qty: 1, orders: 400 }
steps:
  - { at: 0ms, new: { id: A, side: buy, qty: 1, price: 99 }, times: 2 }
  - { at: 500ms, expect: { venueQueue: 0, latencyAlerts: 0, ackLastNs: { max: 1ms } } }
  - { at: 900ms, expect: { venueQueue: { min: 10 } } }
  - { at: 1500ms, expect: { latencyAlerts: { min: 1 }, refusedBackoff: { min: 1 }, ackMaxNs: { min: 100ms } } }
  - { at: 1500ms, cancel: A, result: sent }
  - { at: 1500ms, cancel: A#2, result: sent }
  - { at: 1min, new: { id: B, side: buy, qty: 1, price: 99.99 }, result: sent }
expect: { venueQueue: 0, venueRejects: 0, ackLastNs: { max: 1ms }, ackMaxNs: { max: 1s }, cancelMaxNs: { max: 1s } }
