# With its defaults the gateway stays under the 50 a second above which TWS would queue.
name: ibkr-tws never queues at the default settings
venue: { profile: ibkr-tws }
strategy: { kind: flood, rate: 80, qty: 1, orders: 400 }
expect: { orders: { min: 200, max: 250 }, venueQueueMax: 0, latencyAlerts: 0, ackMaxNs: 120us }
