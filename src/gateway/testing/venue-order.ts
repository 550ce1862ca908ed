/** One order at a venue. Each method changes it and returns the report, for the test to deliver, delay or lose. */
export class VenueOrder {
  revision = 0;
  cumQty = 0;
  status = 'open';

  constructor({ id, symbol, side, price, qty }) {
    Object.assign(this, { id, venueId: `V${id}`, symbol, side, price, openQty: qty });
  }

  get view() {
    return { ...this };
  }

  ack() {
    return this.report('ack');
  }

  fill(qty, execId = `E${this.revision + 1}`) {
    this.cumQty += qty;
    this.openQty = Math.max(0, this.openQty - qty);
    if (this.openQty === 0) this.status = 'filled';
    return this.report('fill', { execId, execQty: qty, execPrice: this.price });
  }

  /** Busts a fill, or corrects it to `qty`. */
  bust({ execId, execQty }, { qty = 0, reopens = false } = {}) {
    this.cumQty += qty - execQty;
    if (reopens) Object.assign(this, { status: 'open', openQty: this.openQty + execQty - qty });
    return this.report(qty === 0 ? 'bust' : 'correct', { execId, execQty: qty, execPrice: this.price });
  }

  cancelled(cancelledQty = this.openQty, reason = 'requested') {
    this.openQty -= cancelledQty;
    if (this.openQty === 0) this.status = 'cancelled';
    return this.report('cancelled', { cancelledQty, reason });
  }

  replaced({ id, newId, qty, price }, dialect = 'total') {
    Object.assign(this, { id: newId, price, openQty: dialect === 'total' ? qty - this.cumQty : qty });
    return this.report('replaced', { previousId: id });
  }

  report(kind, more = {}) {
    this.revision++;
    return { kind, ...this.view, ...more };
  }
}
