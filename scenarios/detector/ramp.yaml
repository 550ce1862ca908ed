# Round trips climb from 15 to 400 ms over 2,000 orders.
name: A slowly growing queue is caught
duration: 55s
network: { toVenue: 0, fromVenue: { lognormal: { median: 15ms, sigma: 0.25 } } }
venue: { profile: ibkr-tws }
strategy: { kind: flood, rate: 40, qty: 1 }
steps:
  - { at: 5s, congest: { for: 50s, by: 385ms, ramp: true } }
expect: { throttleEpisodes: 1, missedEpisodes: 0, detectionDelayNs: { max: 6s } }
