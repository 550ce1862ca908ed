# Round trips of 120 microseconds become 2 ms.
name: A throttle on a sub-millisecond link is caught
duration: 15s
network: { toVenue: 0, fromVenue: { lognormal: { median: 120us, sigma: 0.25 } } }
venue: { profile: ibkr-tws }
strategy: { kind: flood, rate: 40, qty: 1 }
steps:
  - { at: 5s, congest: { for: 10s, by: 1880us } }
expect: { throttleEpisodes: 1, missedEpisodes: 0, detectionDelayNs: { max: 100ms } }
