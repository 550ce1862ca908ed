# The two cancel out, so no quantity differs from the drop copy. The order is closed all the same.
name: A fill and its bust that are both lost still close the order
venue: { profile: rest, bustReopens: false }
steps:
  - { at: 0s, new: { id: A, side: buy, qty: 1, price: 99.99 } }
  - { at: 200us, drop: { report: any, count: 2 } }
  - { at: 200us, fill: { id: A, qty: 1 } }
  - { at: 200us, bust: { id: A } }
expect: { openOrders: 0, worstLong: 0, breakAlerts: 1 }
