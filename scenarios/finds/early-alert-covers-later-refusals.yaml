# The cancel is refused from before the order reaches the venue. The alert raised then stands for the refusals after it.
name: An alert about a refused cancel counts, though the order had yet to arrive
venue: { profile: binance-spot }
steps:
  - { at: 0s, delay: { request: new, by: 2s } }
  - { at: 0s, new: { id: A, side: buy, qty: 1, price: 99.99 } }
  - { at: 0s, reject: { request: cancel, reason: throttle, count: 25 } }
  - { at: 0s, cancel: A }
expect: { states: { A: cancelled } }
