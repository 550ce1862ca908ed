name: Refused logins are spaced so that the port stays open
venue: { profile: fix, failedLogins: { limit: 2, per: 10s, closeFor: 1h } }
steps:
  - { at: 0ms, new: { id: A, side: buy, qty: 10, price: 99.99 } }
  - { at: 1ms, reject: { request: login, count: 5 } }
  - { at: 1ms, disconnect: { for: 0 } }
expect: { states: { A: cancelled }, venueRejects: 5, blindNs: { min: 20s, max: 2min } }
