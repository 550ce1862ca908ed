# Five healthy round trips, and then 300 ms each.
name: A throttle that starts in warm-up is caught
duration: 10s
network: { toVenue: 0, fromVenue: { lognormal: { median: 15ms, sigma: 0.25 } } }
venue: { profile: ibkr-tws }
strategy: { kind: flood, rate: 40, qty: 1 }
steps:
  - { at: 110ms, congest: { for: 10s, by: 285ms } }
expect: { throttleEpisodes: 1, missedEpisodes: 0, detectionDelayNs: { max: 500ms } }
