# The same burst with only a bucket: the venue refuses three of the five, and they free their exposure.
# https://github.com/ccxt/ccxt/issues/14262
name: Without the window counter the burst is rejected
venue: { throttle: { limit: 2, per: 200ms, window: sliding, action: reject } }
gateway: { rate: 10, burst: 5, cancelReserve: 0, window: off }
steps:
  - { at: 0ms, new: { id: A, side: buy, qty: 1, price: 99.99 }, times: 5, result: sent }
  - { at: 50us, expect: { worstLong: 5 } }
expect: { states: { A: live, A#2: live, A#3: rejected, A#5: rejected }, worstLong: 2, venueRejects: 3 }
