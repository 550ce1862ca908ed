# The gateway is right to drop the replace when it hears that the order is filled: the venue will refuse it.
name: A replace that crosses a fill and its bust is not held against the gateway
venue: { profile: fix, replaceQty: remaining }
steps:
  - { at: 0s, new: { id: A, side: sell, qty: 1, price: 100.01 } }
  - { at: 200us, replace: { id: A, qty: 1, price: 100.01 } }
  - { at: 200us, trade: { side: buy, qty: 1 } }
  - { at: 200us, bust: { id: A } }
expect: { states: { A: live }, worstShort: 1 }
