// @ts-check
// Numbers as `number` in `wording.py` writes them. A test holds the two together.

const SUFFIXES = ["", "k", "M", "B", "T"];
const TOOLTIP_DIGITS = 4;
// The most that JavaScript gives: enough to see whether a value lies exactly half way.
const EXACT_DIGITS = 100;

/**
 * JavaScript rounds an exact half up, and Python to the even digit. Rewards such as 5/32 are exact halves.
 * @param {number} value
 * @returns {number[]} The mantissa and the exponent.
 */
function roundedParts(value) {
  const [digits, exponent] = value.toExponential(EXACT_DIGITS).split("e");
  const half = digits.match(new RegExp(`^(-?\\d\\.\\d{${TOOLTIP_DIGITS - 2}}[02468])50*$`));
  const parts = half ? [half[1], exponent] : value.toExponential(TOOLTIP_DIGITS - 1).split("e");
  return parts.map(Number);
}

/** @param {number} value */
function formatNumber(value) {
  if (!Number.isFinite(value)) return "NaN";
  if (Number.isInteger(value) && Math.abs(value) < 10 ** POWERS.suffixed) return String(value);
  const [mantissa, exponent] = roundedParts(value);
  if (exponent < POWERS.plain || exponent >= POWERS.largest) return `${mantissa}e${exponent}`;
  const thousands = exponent >= POWERS.suffixed ? Math.floor(exponent / 3) : 0;
  const shift = exponent - 3 * thousands;
  return (mantissa * 10 ** shift).toFixed(Math.max(0, TOOLTIP_DIGITS - 1 - shift)) + SUFFIXES[thousands];
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
function clamp(value, low, high) {
  return Math.max(low, Math.min(value, high));
}
