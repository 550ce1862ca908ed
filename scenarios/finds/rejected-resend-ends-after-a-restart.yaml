# FIX 4.2 has no queries here. Only the reject of a resent copy, from before the restart, lets the cancel's reject close A.
name: An order whose every copy was rejected is closed after a restart
network: { protocol: fix42 }
venue: { profile: cme-ilink3 }
steps:
  - { at: 0s, reject: { request: any, reason: risk, count: 5 } }
  - { at: 0s, disconnect: { for: 10us } }
  - { at: 0s, new: { id: A, side: sell, qty: 1, price: 99.99 } }
  - { at: 100ms, crash: { for: 10us } }
expect: { states: { A: rejected }, worstShort: 0 }
