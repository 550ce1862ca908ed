const DECIMAL = /^([+-]?)(?=\.?\d)(\d{0,30})(?:\.(\d{0,40}))?(?:e([+-]?\d{1,2}))?$/i;
const PLAIN_DECIMAL = /^\d{1,30}(?:\.\d{1,40})?$/;

/** Reads a decimal as a whole number of 10^-decimals. `undefined` if it is not a number, or has more decimals. */
export function parseBigUnits(text: string, decimals: number): bigint | undefined {
  const [, sign, whole, fraction = '', exponent = '0'] = DECIMAL.exec(text) ?? [];
  if (whole === undefined) return undefined;
  const digits = BigInt(`${sign === '-' ? '-' : ''}0${whole}${fraction}`);
  const shift = decimals - fraction.length + Number(exponent);
  const power = 10n ** BigInt(Math.abs(shift));
  if (shift >= 0) return digits * power;
  return digits % power === 0n ? digits / power : undefined;
}

/** The same as a `number`, and `undefined` too if that would not be exact. A number is read as it prints. */
export function parseUnits(value: string | number, decimals: number): number | undefined {
  const text = String(value);
  const point = text.indexOf('.');
  // Plain digits with no decimals to spare come to a whole number, which `Number` reads exactly and quickly.
  const isPlain = PLAIN_DECIMAL.test(text) && (point < 0 || text.length - point - 1 <= decimals);
  const units = Number(isPlain ? (decimals === 0 ? text : `${text}e${decimals}`) : parseBigUnits(text, decimals));
  return Number.isSafeInteger(units) ? units : undefined;
}

/** Writes a whole number of 10^-decimals as a decimal, with no exponent and no trailing zeros. */
export function formatUnits(units: number | bigint, decimals: number): string {
  const text = String(units);
  if (decimals === 0) return text;
  const sign = units < 0 ? '-' : '';
  const digits = text.slice(sign.length).padStart(decimals + 1, '0');
  const fraction = `.${digits.slice(-decimals)}`.replace(/\.?0*$/, '');
  return `${sign}${digits.slice(0, -decimals)}${fraction}`;
}

/** How many decimals a number has when it is written in full: 0.05 has 2, and 1e-8 has 8. */
export function decimalsOf(value: number): number {
  const [digits = '', exponent] = value.toExponential().split('e');
  return Math.max(0, (digits.split('.')[1]?.length ?? 0) - Number(exponent));
}
