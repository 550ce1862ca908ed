# The first refusal is lost in a second outage, so the gateway cannot know to wait, and the port closes.
name: A failed login that the gateway never heard of is not held against it
network: { fromVenue: 15ms }
venue: { failedLogins: { limit: 2, per: 10s, closeFor: 30s } }
steps:
  - { at: 0s, reject: { request: login, count: 3 } }
  - { at: 0s, disconnect: { for: 10us } }
  - { at: 0s, on: { request: login, after: 15.1ms }, disconnect: { for: 10us } }
expect: { blindNs: { min: 30s } }
