# The gateway raised its alert for the first copy. The second, 5 s later, reveals nothing new.
name: A repeated drop copy of a missing fill needs no second alert
venue: { profile: rest }
steps:
  - { at: 0s, duplicate: { copy: any, after: 5s } }
  - { at: 0s, new: { id: A, side: buy, qty: 1, price: 99.99 } }
  - { at: 200us, disconnect: { for: 10us } }
  - { at: 200us, drop: { report: login } }
  - { at: 200us, trade: { side: sell, qty: 1 } }
expect: { position: 1, breakAlerts: 1 }
