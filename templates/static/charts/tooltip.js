// @ts-check
// The box that shows a chart's values, and the voice that tells them to a screen reader.

const TOOLTIP_OFFSET = 16;
const SCREEN_MARGIN = 4;

const tooltip = element("div", "tooltip");
tooltip.hidden = true;
tooltip.setAttribute("role", "tooltip");
const voice = element("div", "chart-voice");
voice.setAttribute("aria-live", "polite");
voice.setAttribute("aria-atomic", "true");
document.body.append(tooltip, voice);

/**
 * @param {Node[]} content
 * @param {Pixel} at In the window.
 * @param {"beside" | "above"} side
 */
function showTooltip(content, at, side) {
  tooltip.replaceChildren(...content);
  tooltip.hidden = false;
  // Near the right edge it would wrap, and be measured too narrow.
  tooltip.style.left = "0";
  const { width, height } = tooltip.getBoundingClientRect();
  let [left, top] = [at.x - width / 2, at.y - height];
  if (side === "beside") {
    const fitsRight = at.x + TOOLTIP_OFFSET + width < innerWidth;
    left = fitsRight ? at.x + TOOLTIP_OFFSET : at.x - TOOLTIP_OFFSET - width;
    top = at.y + TOOLTIP_OFFSET;
  }
  const bar = currentPage().querySelector(".controls")?.getBoundingClientRect();
  if (bar && Math.max(top, SCREEN_MARGIN) < bar.bottom && at.y > bar.top && top + height > bar.top) top = bar.bottom;
  tooltip.style.left = `${clamp(left, SCREEN_MARGIN, innerWidth - width - SCREEN_MARGIN)}px`;
  tooltip.style.top = `${clamp(top, SCREEN_MARGIN, innerHeight - height - SCREEN_MARGIN)}px`;
}
