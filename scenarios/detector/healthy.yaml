# 4,000 round trips, none of which waits at the venue.
name: Healthy latency raises no alarm
duration: 100s
network: { toVenue: 0, fromVenue: { lognormal: { median: 15ms, sigma: 0.25 } } }
venue: { profile: ibkr-tws }
strategy: { kind: flood, rate: 40, qty: 1 }
expect: { throttleEpisodes: 0, falseAlarmRate: { max: 0.001 }, orders: { min: 3960 } }
