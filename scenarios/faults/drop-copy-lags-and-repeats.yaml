name: A late drop copy is a break until it comes, and a repeated one is none
steps:
  - { at: 0ms, new: { id: A, side: buy, qty: 10, price: 99.99 } }
  - { at: 1ms, duplicate: { copy: fill } }
  - { at: 1ms, trade: { side: sell, qty: 1 } }
  - { at: 2s, expect: { position: 1, breakAlerts: 0 } }
  - { at: 2s, delay: { copy: fill, by: 3s } }
  - { at: 2s, trade: { side: sell, qty: 1 } }
  - { at: 4s, expect: { position: 2, breaks: 1 } }
expect: { position: 2, breakAlerts: 1, breaks: 0 }
