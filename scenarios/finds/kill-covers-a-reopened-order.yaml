# The order looks filled when the kill comes, and the bust that has put it back to work is still on the wire.
name: An order that a bust reopens after the kill is cancelled
venue: { profile: fix }
steps:
  - { at: 0s, new: { id: A, side: buy, qty: 1, price: 99.99 } }
  - { at: 200us, trade: { side: sell, qty: 1 } }
  - { at: 200us, delay: { report: bust, by: 50us } }
  - { at: 200us, bust: { id: A } }
  - { at: 250us, kill: true }
expect: { states: { A: cancelled }, position: 0, worstLong: 0 }
