name: A two-sided quoter rides out faults drawn at random
duration: 20s
network: { toVenue: { lognormal: { median: 1ms, sigma: 0.5 } }, fromVenue: { exponential: 1ms } }
venue: { profile: fix }
gateway: { maxLong: 50, maxShort: 50 }
strategy: { kind: quoter, side: both, qty: 10, hold: { exponential: 20ms }, then: replace }
market: { rate: 20, qty: 3, side: both, burst: { size: 3, gap: 100us } }
steps:
  - { at: 0s, drop: { report: any, chance: 0.02 } }
  - { at: 0s, duplicate: { report: fill, chance: 0.1 } }
  - { rate: 0.3, disconnect: { for: 200ms } }
  - { rate: 0.3, crash: { for: 100ms } }
expect: { fills: { min: 20 }, resendRequests: { min: 1 }, disconnects: { min: 1 }, breaks: 0 }
