name: A gateway that dies as it sends remembers the order
venue: { cancelOnDisconnect: false }
gateway: { maxLong: 10 }
steps:
  - { at: 0ms, crash: { for: 1s, midSend: true } }
  - { at: 0ms, new: { id: A, side: buy, qty: 10, price: 99.99 } }
  - { at: 500ms, trade: { side: sell, qty: 4 } }
  - { at: 1500ms, new: { id: B, side: buy, qty: 10, price: 99.99 }, result: exposure }
expect: { states: { A: partial }, position: 4, worstLong: 10, breaks: 0 }
