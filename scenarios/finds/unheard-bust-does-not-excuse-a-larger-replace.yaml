# The answer to the first replace shows 5 open, while the busted fill is still booked, so the gateway counts 6. A replace
# to 6 then seems to add nothing, and would really pass the limit.
name: A replace that raises the open quantity is held to the limit while a bust is on its way
venue: { profile: rest, dropCopy: off }
gateway: { maxShort: 5 }
steps:
  - { at: 0s, new: { id: A, side: sell, qty: 2, price: 100 } }
  - { at: 1ms, fill: { id: A, qty: 1 } }
  - { at: 1ms, delay: { report: bust, by: 100ms } }
  - { at: 1ms, bust: { id: A } }
  - { at: 2ms, replace: { id: A, qty: 4 }, result: sent }
  - { at: 3ms, replace: { id: A, qty: 6 }, result: exposure }
