# The list of open orders shows only that these are gone. Finding out how each one ended takes a query of its own.
name: Settling allows time to ask after each order that has vanished
venue: { profile: rest, cancelOnDisconnect: true }
gateway: { rate: 0.8, burst: 4 }
steps:
  - { at: 0s, times: 70, every: 1562.5ms, new: { id: A, side: sell, qty: 1, price: 99.99 } }
  - { at: 100s, crash: { for: 10us } }
  - { at: 100000.5ms, cancelAll: true }
expect: { openOrders: 0, breaks: 0 }
