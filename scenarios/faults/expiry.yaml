name: The close ends day orders and leaves GTC orders
steps:
  - { at: 0ms, new: { id: A, side: buy, qty: 10, price: 99.99 } }
  - { at: 0ms, new: { id: G, side: buy, qty: 5, price: 99.98, tif: gtc } }
  - { at: 1s, expire: true }
expect: { states: { A: cancelled, G: live }, worstLong: 5 }
