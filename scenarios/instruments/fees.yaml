name: A resting order earns the maker's rebate, and one that crosses pays the taker's fee
instruments:
  ES: { tick: 0.25, multiplier: 50, fees: { maker: -0.0001, taker: 0.0003 } }
steps:
  # 2 × 5000.25 × 50 × -0.0001 = -50.0025
  - { at: 0ms, new: { id: A, symbol: ES, side: buy, qty: 2, price: 5000.25 } }
  - { at: 1ms, trade: { side: sell, qty: 2 } }
  - { at: 2ms, expect: { fees: -50.0025 } }
  # 2 × 5001 × 50 × 0.0003 = 150.03, at the price of the quote
  - { at: 3ms, quote: { side: buy, qty: 2, price: 5001 } }
  - { at: 4ms, new: { id: B, symbol: ES, side: sell, qty: 2, price: 5000.5 } }
expect: { position: 0, fills: 2, fees: 100.0275 }
