name: An hour's outage ends in a replay, with nothing lost
venue: { cancelOnDisconnect: false }
gateway: { maxLong: 10 }
steps:
  - { at: 0s, new: { id: A, side: buy, qty: 10, price: 99.99 } }
  - { at: 1s, disconnect: { for: 1h } }
  - { at: 30min, trade: { side: sell, qty: 4 } }
  - { at: 59min, expect: { position: 0, venuePosition: 4, worstLong: 10 } }
expect: { states: { A: partial }, position: 4, blindNs: { min: 1h, max: 61min }, breaks: 0 }
