import { InputError } from '../scenario/problem.js';
import { createBundledGateway, type Subject } from '../world/subject.js';

export function plantedBug(name: string): Subject {
  if (name !== 'cancel-frees-exposure') throw new InputError(`--gateway bug:${name}: no such bug`);
  return {
    spec: `bug:${name}`,
    create(setup) {
      const gateway = createBundledGateway(setup);
      const { orders } = gateway.state;
      const worstQty = orders.worstQty.bind(orders);
      orders.worstQty = (order, replaceQty) => (order.cancelWanted ? 0 : worstQty(order, replaceQty));
      return gateway;
    },
  };
}
