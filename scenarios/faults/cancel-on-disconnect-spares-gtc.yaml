name: Cancel on disconnect can come late, and spares GTC orders
venue: { cancelOnDisconnect: { after: 1s } }
steps:
  - { at: 0ms, new: { id: A, side: buy, qty: 10, price: 99.99 } }
  - { at: 0ms, new: { id: G, side: buy, qty: 10, price: 99.98, tif: gtc } }
  - { at: 1ms, disconnect: { for: 3s } }
  - { at: 500ms, trade: { side: sell, qty: 4 } }
  - { at: 2s, trade: { side: sell, qty: 1 } }
  - { at: 2500ms, expect: { position: 0, worstLong: 20 } }
expect: { states: { A: cancelled, G: partial }, position: 5, worstLong: 14, breaks: 0 }
