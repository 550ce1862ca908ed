name: A fill that comes twice is booked once
venue: { profile: fix }
steps:
  - { at: 0ms, new: { id: A, side: buy, qty: 10, price: 99.99 } }
  - { at: 1ms, duplicate: { report: fill, after: 5ms } }
  - { at: 1ms, trade: { side: sell, qty: 4 } }
expect: { states: { A: partial }, position: 4, breakAlerts: 0 }
