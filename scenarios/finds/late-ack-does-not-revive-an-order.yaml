# The order came and went while the gateway was down. Only a second copy of its ack ever arrives.
name: An ack that outlives an outage does not leave a closed order live
venue: { profile: ibkr-tws }
steps:
  - { at: 0s, crash: { for: 10us, midSend: true } }
  - { at: 0s, duplicate: { report: ack, after: 500ms } }
  - { at: 0s, new: { id: A, side: sell, qty: 1, price: 100.03, tif: ioc } }
expect: { states: { A: cancelled }, worstShort: 0 }
