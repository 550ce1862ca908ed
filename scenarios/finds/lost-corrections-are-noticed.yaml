# Two lost corrections undo each other, and reopen the order. Their copies come before the fill that they correct.
name: Lost corrections are noticed, though they leave the quantity right
network: { events: 40ms }
venue: { profile: rest }
steps:
  - { at: 0s, drop: { report: correct, count: 2 } }
  - { at: 0s, new: { id: A, side: buy, qty: 1, price: 99.99 } }
  - { at: 200us, fill: { id: A, qty: 1 } }
  - { at: 200us, correct: { id: A, qty: 2 } }
  - { at: 200us, correct: { id: A, qty: 1 } }
expect: { states: { A: partial }, position: 1, worstLong: 2 }
