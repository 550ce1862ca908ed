duration: 2s
venue: { throttle: { limit: 50, per: 1s, window: sliding, action: reject } }
gateway: { burst: 5, cancelReserve: 0, window: off }
strategy: { kind: flood, rate: 200, qty: 1 }
