// @ts-check
// Where a log axis ends, and its ticks, as in `charts/log_scale.py`. A test holds the two together.

const NEGLIGIBLE_POWER = -8;
const LEAST_DECADES = 6;
const MOST_TICKS = 5;

/**
 * Values up to this are marked at the lower edge, as zeros are.
 * @param {number} highest
 */
function logFloor(highest) {
  return decimal(1, Math.min(NEGLIGIBLE_POWER, powerOf(highest) - LEAST_DECADES));
}

/**
 * @param {number} low
 * @param {number} high
 */
function logTicks(low, high) {
  if (low === high) return [Number(low.toPrecision(3))];
  if (high < 10 * low) return evenTicks(low, high);
  const powers = wholeNumbers(powerOf(low), powerOf(high));
  let ticks;
  if (high < 100 * low) {
    ticks = powers.flatMap((power) => [1, 2, 5].map((digit) => decimal(digit, power)));
  } else {
    const stride = Math.ceil((powers.length - 1) / MOST_TICKS);
    ticks = powers.filter((power) => power % stride === 0).map((power) => decimal(1, power));
  }
  return ticks.filter((tick) => low <= tick && tick <= high);
}

/**
 * @param {number} low
 * @param {number} high
 */
function evenTicks(low, high) {
  const leastStep = (high - low) / MOST_TICKS;
  const power = powerOf(leastStep);
  const digit = [1, 2, 5].find((candidate) => decimal(candidate, power) >= leastStep) ?? 10;
  const step = decimal(digit, power);
  return wholeNumbers(Math.ceil(low / step), Math.floor(high / step)).map((n) => decimal(digit * n, power));
}

/**
 * @param {number} first
 * @param {number} last
 */
function wholeNumbers(first, last) {
  return Array.from({ length: last - first + 1 }, (_, i) => first + i);
}

/** @param {number} value */
function powerOf(value) {
  return Math.floor(Math.log10(value));
}

/**
 * Parsed, since 3 * 10 ** -1 is not 0.3.
 * @param {number} digits
 * @param {number} power
 */
function decimal(digits, power) {
  return Number(`${digits}e${power}`);
}
