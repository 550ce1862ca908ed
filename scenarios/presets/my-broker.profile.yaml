# A profile of your own: the one that it extends, what differs, and gateway defaults that are safe there.
profile: fix
replaceQty: remaining
cancelOnDisconnect: false
throttle: { limit: 5, per: 1s, window: fixed, action: disconnect }
gateway: { rate: 4, burst: 3, cancelReserve: 0 }
