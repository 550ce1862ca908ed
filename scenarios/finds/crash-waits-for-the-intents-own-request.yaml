# At 100 ms a query that was waiting for a token goes first. A crash there would come before the cancel was taken on.
name: A crash in mid-send waits for the request that the intent leads to
venue: { cancelOnDisconnect: false }
gateway: { rate: 10, burst: 3 }
steps:
  - { at: 0s, crash: { for: 10us, midSend: true } }
  - { at: 0s, new: { id: A, side: sell, qty: 1, price: 100.01 } }
  - { at: 100ms, crash: { for: 10us, midSend: true } }
  - { at: 100ms, cancel: A }
expect: { states: { A: cancelled }, disconnects: 2 }
