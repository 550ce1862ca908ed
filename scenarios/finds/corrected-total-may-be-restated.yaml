# The first correction raises A's total to 7. Replacing it to 6 then lowers the risk, as far as the gateway can know.
name: A replace below a total that a correction raised adds nothing
venue: { profile: ibkr-tws }
gateway: { maxShort: 3 }
steps:
  - { at: 0s, new: { id: B, side: buy, qty: 2, price: 99.99 } }
  - { at: 1ms, fill: { id: B, qty: 2 } }
  - { at: 2ms, new: { id: A, side: sell, qty: 5, price: 100.01 } }
  - { at: 5ms, fill: { id: A, qty: 1 } }
  - { at: 20ms, correct: { id: A, qty: 3 } }
  - { at: 25ms, correct: { id: A, qty: 1 } }
  - { at: 25ms, replace: { id: A, qty: 3 }, result: sent }
expect: { states: { A: partial } }
