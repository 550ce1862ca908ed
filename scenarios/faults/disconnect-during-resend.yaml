name: A link that dies at the first resend request loses nothing
venue: { profile: fix, cancelOnDisconnect: false }
steps:
  - { at: 0ms, new: { id: A, side: buy, qty: 10, price: 99.99 } }
  - { at: 1ms, drop: { report: fill } }
  - { at: 1ms, trade: { side: sell, qty: 2 }, times: 2 }
  - { on: { request: resend }, disconnect: { for: 1s } }
  - { at: 500ms, expect: { position: 0, resendRequests: 1, disconnects: 1 } }
expect: { position: 4, resendRequests: 2, breaks: 0 }
