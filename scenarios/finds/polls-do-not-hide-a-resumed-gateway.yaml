# Each poll fills the venue's window for a second. A gateway asked only in those seconds would seem never to resume.
name: A gateway whose polls use its whole window has still resumed
venue: { profile: fix, queries: { lag: 2s }, dropCopy: off, throttle: { limit: 2, per: 1s, window: fixed } }
steps:
  - { at: 0s, crash: { for: 13s } }
  - { at: 13.6s, new: { id: A, side: sell, qty: 1, price: 100.01 }, result: offline }
