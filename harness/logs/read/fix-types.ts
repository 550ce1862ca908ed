import { Tag } from '../../../src/wire/fix/tags.js';

/**
 * What a FIX message type has to do with orders. `unfollowed` is order traffic that the audit has no model of, such as
 * list and cross orders. A `quote` is market data from a venue, and order traffic from a client.
 */
type TypeGroup = 'request' | 'report' | 'reject' | 'unfollowed' | 'quote' | 'unrelated' | 'unknown';

const TYPES: readonly (readonly [TypeGroup, string])[] = [
  ['request', 'D F G H q AB AC AD AF'],
  ['report', '8 9 r AE AQ'],
  ['reject', '3 j Q BN'],
  ['unfollowed', 'E K L M N s t u AJ BZ CA DJ DK'],
  ['quote', 'S i'],
  // The session, news and users.
  ['unrelated', '0 1 2 4 5 A B C BC BD BE BF CB'],
  // Market data, reference data and requests for prices.
  ['unrelated', '6 7 R V W X Y Z a b c d e f g h k l m v w x y z AA AG AH AI BI BJ BK BP BR BS BT BU BV'],
  // After the trade: allocations, confirmations, settlement, positions and collateral.
  ['unrelated', 'J P T o p AK AL AM AN AO AP AR AS AT AU AV AW AX AY AZ BA BB BG BH BL BM BO'],
];
const GROUPS = new Map(TYPES.flatMap(([group, types]) => types.split(' ').map((type) => [type, group] as const)));

const ID_TAGS = [Tag.ClOrdID, Tag.OrigClOrdID, Tag.OrderID, Tag.ExecID];
const QTY_TAGS = [Tag.OrderQty, Tag.LastQty, Tag.CumQty, Tag.LeavesQty];
/** Fields that show a message of an unknown type, or a piece of a message, to be about an order. */
export const ORDER_TAGS: readonly number[] = [...ID_TAGS, ...QTY_TAGS, Tag.OrdStatus, Tag.Side, Tag.ExecType];

export function groupOf(type: string): TypeGroup {
  return GROUPS.get(type) ?? 'unknown';
}

/** Judges a damaged message by its type alone. A missing type is unknown, and so may be order traffic. */
export function mayBeOrderTraffic(type: string): boolean {
  const group = groupOf(type);
  return group !== 'unrelated' && group !== 'quote';
}
