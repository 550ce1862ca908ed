import type { FixMessage } from '../../src/wire/fix/framing.js';
import { OrdType, Tag, TIFS } from '../../src/wire/fix/tags.js';
import type { FieldReader } from '../../src/wire/fix/values.js';
import type { Unsupported } from '../../src/wire/messages.js';
import { DEFAULT_HANDLING, TIF_SECONDS } from '../../src/wire/ouch/values.js';

type OuchTerms = { display: string; minQty: number; tif: number; cross?: string };

/** The tags that change whether, when, at what price or for how much an order trades. The venue acts on none. */
const FIX_INSTRUCTIONS: Readonly<Record<number, string>> = {
  18: 'ExecInst',
  99: 'StopPx',
  110: 'MinQty',
  111: 'MaxFloor',
  114: 'LocateReqd',
  126: 'ExpireTime',
  152: 'CashOrderQty',
  168: 'EffectiveTime',
  210: 'MaxShow',
  211: 'PegOffsetValue',
  218: 'Spread',
  232: 'NoStipulations',
  236: 'Yield',
  336: 'TradingSessionID',
  388: 'DiscretionInst',
  389: 'DiscretionOffsetValue',
  423: 'PriceType',
  432: 'ExpireDate',
  516: 'OrderPercent',
  625: 'TradingSessionSubID',
  835: 'PegMoveType',
  836: 'PegOffsetType',
  837: 'PegLimitType',
  838: 'PegRoundDirection',
  840: 'PegScope',
  841: 'DiscretionMoveType',
  842: 'DiscretionOffsetType',
  843: 'DiscretionLimitType',
  844: 'DiscretionRoundDirection',
  846: 'DiscretionScope',
  847: 'TargetStrategy',
  848: 'TargetStrategyParameters',
  849: 'ParticipationRate',
  // From FIX 5.0. Venues use them on 4.2 and 4.4 sessions too.
  1084: 'DisplayMethod',
  1089: 'MatchIncrement',
  1090: 'MaxPriceLevels',
  1094: 'PegPriceType',
  1100: 'TriggerType',
  1138: 'DisplayQty',
};
/** The values with which an instruction asks for nothing. */
const NEUTRAL_VALUES: Readonly<Record<number, RegExp>> = {
  99: /^0+(\.0*)?$/,
  110: /^0*[01](\.0*)?$/,
  114: /^N$/,
  232: /^0$/,
  423: /^2$/,
};
/** Anonymous and attributable. Every order here is visible. */
const VISIBLE_DISPLAYS = ['Y', 'A'];
const NO_CROSS = DEFAULT_HANDLING.cross;
const DAY_SECONDS = 86_400;

export function isInstruction(tag: number): boolean {
  return Object.hasOwn(FIX_INSTRUCTIONS, tag);
}

/** The first instruction of a FIX order or replace that the venue would not carry out. */
export function unsupportedInFix(message: FixMessage, fields: FieldReader): Unsupported | undefined {
  const [tag] =
    message.fields.find(([one, value]) => isInstruction(one) && !NEUTRAL_VALUES[one]?.test(`${value}`)) ?? [];
  if (tag !== undefined) return { text: `${FIX_INSTRUCTIONS[tag]} (${tag}) is not supported` };
  if (!Object.hasOwn(TIFS, fields.raw(Tag.TimeInForce) ?? '0')) {
    return { text: `TimeInForce (59) must be one of ${Object.keys(TIFS).join(', ')}` };
  }
  const hasPrice = Number(fields.raw(Tag.Price) ?? 0) !== 0;
  const isReplace = fields.has(Tag.OrigClOrdID);
  const isLimit = (fields.raw(Tag.OrdType) ?? OrdType.Limit) === OrdType.Limit;
  if (isLimit || !(hasPrice || isReplace)) return undefined;
  return { text: `OrdType (40) must be ${OrdType.Limit} on a replace, and on an order with a Price (44)` };
}

/** The same for an OUCH Enter Order or Replace Order. */
export function unsupportedInOuch({ display, minQty, tif, cross = NO_CROSS }: OuchTerms): Unsupported | undefined {
  if (!VISIBLE_DISPLAYS.includes(display)) return { text: 'Display must be Y or A', ouchReason: 'D' };
  if (minQty > 1) return { text: 'Minimum Quantity is not supported', ouchReason: 'N' };
  if (cross !== NO_CROSS) return { text: `Cross Type must be ${NO_CROSS}`, ouchReason: 'R' };
  if (tif <= DAY_SECONDS || tif === TIF_SECONDS.day || tif === TIF_SECONDS.gtc) return undefined;
  return { text: `Time in Force must be 0 to ${DAY_SECONDS}, ${TIF_SECONDS.day} or ${TIF_SECONDS.gtc}` };
}
