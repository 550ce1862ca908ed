import { DEFAULT_SYMBOL, impliedSymbol, type MarketSpec, type Scenario, type Step, tradedSymbols } from './scenario.js';

export type AmountField = 'qty' | 'price' | 'spread';

const FIELDS: readonly AmountField[] = ['qty', 'price', 'spread'];

/** The verbs that have a quantity or a price. */
const AMOUNT_VERBS = ['new', 'replace', 'trade', 'quote', 'fill', 'venueCancel', 'correct'] as const;

/** A quantity or a price, with its symbol and its place in a scenario. */
export interface Amount {
  readonly value: number;
  readonly field: AmountField;
  readonly symbol: string;
  /** It ends with the field. */
  readonly path: readonly PropertyKey[];
  /** The step that holds it, if a step does. */
  readonly step: Step | undefined;
}

type HasAmounts = { readonly [Field in AmountField]?: number | null | undefined };

/** A copy of the scenario with each quantity and price in its steps, strategies, markets and tapes converted. */
export function mapAmounts(scenario: Scenario, convert: (amount: Amount) => number): Scenario {
  const { steps, strategy, market } = scenario;
  const implied = impliedSymbol(tradedSymbols(scenario));
  const symbolOfOrder = orderSymbols(steps ?? []);

  const mapFields = <Fields extends HasAmounts>(fields: Fields, symbol: string, path: PropertyKey[], step?: Step) => {
    const converted: Partial<Record<AmountField, number>> = {};
    for (const field of FIELDS) {
      const value = fields[field];
      if (typeof value === 'number') converted[field] = convert({ value, field, symbol, path: [...path, field], step });
    }
    return { ...fields, ...converted };
  };
  const mapStep = (step: Step, index: number): Step => {
    const verb = AMOUNT_VERBS.find((each) => step[each] !== undefined);
    const fields: (HasAmounts & { id?: string; symbol?: string | undefined }) | undefined = verb && step[verb];
    if (verb === undefined || fields === undefined) return step;
    const unnamed = verb === 'new' ? DEFAULT_SYMBOL : fields.id === undefined ? implied : symbolOfOrder(fields.id);
    return { ...step, [verb]: mapFields(fields, fields.symbol ?? unnamed, ['steps', index, verb], step) };
  };
  const mapMarket = (spec: MarketSpec, path: PropertyKey[]): MarketSpec => {
    const { symbol = implied } = spec;
    const tape = spec.tape?.map((trade, index) => mapFields(trade, trade.symbol ?? symbol, [...path, 'tape', index]));
    return { ...mapFields(spec, symbol, path), ...(tape && { tape }) };
  };

  return {
    ...scenario,
    ...(strategy && {
      strategy: mapOneOrMany(strategy, 'strategy', (spec, path) =>
        mapFields(spec, spec.symbol ?? DEFAULT_SYMBOL, path),
      ),
    }),
    ...(market && { market: mapOneOrMany(market, 'market', mapMarket) }),
    ...(steps && { steps: steps.map(mapStep) }),
  };
}

export function forEachAmount(scenario: Scenario, visit: (amount: Amount) => void): void {
  mapAmounts(scenario, (amount) => {
    visit(amount);
    return amount.value;
  });
}

/** Finds an order's symbol by its id. If several `new` steps have that id, the earliest decides. */
function orderSymbols(steps: readonly Step[]): (id: string) => string {
  const earliest = new Map<string, Step>();
  for (const step of steps) {
    if (step.new === undefined) continue;
    const other = earliest.get(step.new.id);
    if (other === undefined || (step.at ?? 0) < (other.at ?? 0)) earliest.set(step.new.id, step);
  }
  return (id) => (earliest.get(id) ?? earliest.get(id.replace(/#\d+$/, '')))?.new?.symbol ?? DEFAULT_SYMBOL;
}

function mapOneOrMany<Item>(
  value: Item | Item[],
  key: string,
  map: (item: Item, path: PropertyKey[]) => Item,
): Item | Item[] {
  return Array.isArray(value) ? value.map((item, index) => map(item, [key, index])) : map(value, [key]);
}
