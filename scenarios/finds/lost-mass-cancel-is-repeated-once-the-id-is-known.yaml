# A's ack is lost with the mass cancel, so A cannot be cancelled alone until a query has given its venue id.
name: A cancel that lacked the venue's id goes out as soon as that is known
venue: { profile: rest, cancelBy: venueId }
steps:
  - { at: 0s, drop: { request: query, count: 3 } }
  - { at: 0s, new: { id: A, side: buy, qty: 1, price: 99.99 } }
  - { at: 0s, drop: { request: massCancel } }
  - { at: 0s, drop: { report: any } }
  - { at: 0s, new: { id: B, side: buy, qty: 1, price: 99.99 } }
  - { at: 0s, cancelAll: { side: buy } }
