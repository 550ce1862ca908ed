# The route gets longer for good, and the venue queues nothing. The link is steady, so the step stands out.
name: A harmless step in latency does not pin the backoff
duration: 30s
network: { toVenue: 0, fromVenue: { lognormal: { median: 15ms, sigma: 0.01 } } }
venue: { profile: ibkr-tws }
strategy: { kind: flood, rate: 40, qty: 1 }
steps:
  - { at: 5s, latency: { fromVenue: { lognormal: { median: 18.5ms, sigma: 0.01 } } } }
expect: { throttleEpisodes: 0, falseAlarms: 0, backoffLastNs: 0, orders: 1200 }
