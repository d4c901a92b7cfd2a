// @ts-check
// Read a chart's values by mouse, finger or keyboard. A chart offers tracks of stops, and a reader is at one stop.

// Page Up and Page Down cross a chart in this many presses.
const LEAPS_PER_CHART = 10;

const keyHelp = element("div", "chart-keys");
keyHelp.id = "chart-keys";
keyHelp.hidden = true;
document.body.append(keyHelp);

/**
 * The one whose values are on show.
 * @type {Reader | null}
 */
let activeReader = null;

addEventListener("scroll", () => activeReader?.scrolled(), { passive: true });
addEventListener("hashchange", () => activeReader?.hide());
// A finger never leaves a chart, so its values stay until the next touch elsewhere.
addEventListener("pointerdown", ({ target }) => {
  if (!activeReader?.chart.element.contains(/** @type {Node} */ (target))) activeReader?.hide();
});

class Reader {
  /** @param {CurveChart | Plot} chart */
  constructor(chart) {
    this.chart = chart;
    this.cursor = element("div", "cursor");
    this.ring = element("div", "ring");
    /** @type {Stop | undefined} */
    this.stop = undefined;
    /** @type {"mouse" | "touch" | "keys"} */
    this.input = "mouse";

    const { host } = chart;
    host.tabIndex = 0;
    // A screen reader keeps the arrow keys for itself unless the role is this.
    host.setAttribute("role", "application");
    host.setAttribute("aria-roledescription", "chart");
    host.setAttribute("aria-label", `Chart of ${chart.title}`);
    host.setAttribute("aria-describedby", keyHelp.id);
    host.addEventListener("pointerdown", (event) => this.point(event));
    host.addEventListener("pointermove", (event) => this.point(event));
    host.addEventListener("pointercancel", () => this.hide());
    host.addEventListener("pointerleave", () => {
      if (this.input === "mouse") this.hide();
    });
    host.addEventListener("keydown", (event) => this.press(event));
    host.addEventListener("focus", () => {
      keyHelp.textContent = chart.keyHelp;
      keyHelp.hidden = !host.matches(":focus-visible");
    });
    host.addEventListener("blur", () => {
      keyHelp.hidden = true;
      if (this.input === "keys") this.hide();
    });
  }

  /** @param {PointerEvent} event */
  point(event) {
    if (!this.chart.drawn) return;
    this.input = event.pointerType === "mouse" ? "mouse" : "touch";
    this.show(this.chart.nearest(this.chart.pixelOf(event)), { x: event.clientX, y: event.clientY });
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (event.key === "Escape") this.hide();
    if (!this.chart.drawn || event.ctrlKey || event.metaKey || event.altKey) return;
    const stop = this.stopAfter(event.key);
    if (!stop) return;
    event.preventDefault();
    this.input = "keys";
    this.show(stop);
  }

  /**
   * @param {string} key
   * @returns {Stop | undefined} Nothing if the key is not one that reads.
   */
  stopAfter(key) {
    const { stop } = this;
    /** @type {Stop[][]} */
    const tracks = this.chart.tracks().filter((track) => track.length);
    if (!tracks.length) return undefined;
    const track = tracks.find((stops) => stop && stops.includes(stop)) ?? tracks[0];
    const leap = Math.ceil(track.length / LEAPS_PER_CHART);
    /** @type {Record<string, number>} */
    const moves = { ArrowLeft: -1, ArrowRight: 1, PageUp: -leap, PageDown: leap, Home: -Infinity, End: Infinity };
    const vertical = { ArrowUp: -1, ArrowDown: 1 }[key];
    if (vertical && tracks.length > 1) {
      if (!stop) return track[0];
      const next = tracks[(tracks.indexOf(track) + vertical + tracks.length) % tracks.length];
      return nearestStop(next, stop.x);
    }
    const move = vertical && this.chart.readsDownward ? vertical : moves[key];
    if (!move) return undefined;
    // The first press enters from the side that it points away from.
    let from = move > 0 ? -1 : track.length;
    if (stop) from = track.indexOf(stop);
    return track[clamp(from + move, 0, track.length - 1)];
  }

  /**
   * @param {Stop | undefined} stop
   * @param {Pixel} [pointer] In the window.
   */
  show(stop, pointer) {
    if (activeReader !== this || !stop) activeReader?.hide();
    if (!stop) return;
    const { chart, cursor, ring } = this;
    activeReader = this;
    this.stop = stop;
    const { content, speech, series } = chart.describe(stop);
    const { x, y } = chart.place(stop);
    const area = chart.area();
    Object.assign(cursor.style, { left: `${area.x + x}px`, top: `${area.y}px`, height: `${area.height}px` });
    Object.assign(ring.style, { left: `${area.x + x}px`, top: `${area.y + y}px` });
    cursor.hidden = chart.readsDownward;
    chart.host.append(cursor, ring);
    chart.element.classList.toggle("touched", this.input === "touch");
    highlight(chart.board, series);
    if (this.input === "mouse" && pointer) {
      showTooltip(content, pointer, "beside");
    } else {
      // Above the chart, where it hides neither the line nor is hidden by the hand.
      const box = chart.host.getBoundingClientRect();
      showTooltip(content, { x: box.left + area.x + x, y: box.top }, "above");
      if (voice.textContent !== speech) voice.textContent = speech;
    }
  }

  hide() {
    if (activeReader !== this) return;
    activeReader = null;
    tooltip.hidden = true;
    this.cursor.remove();
    this.ring.remove();
    this.chart.element.classList.remove("touched");
    highlight(this.chart.board, null);
  }

  // The browser may scroll to a chart that takes the focus, and that must not end the reading.
  scrolled() {
    const { top, bottom } = this.chart.host.getBoundingClientRect();
    if (this.input === "keys" && bottom > 0 && top < innerHeight) this.show(this.stop);
    else this.hide();
  }

  // A new drawing has new stops. A reading goes on at the nearest of them.
  redrawn() {
    const old = this.stop;
    this.stop = undefined;
    if (!old || activeReader !== this) return;
    /** @type {Stop[] | undefined} */
    const track = this.chart.tracks().find((stops) => stops[0]?.label === old.label);
    if (track && this.input !== "mouse") this.show(nearestStop(track, old.x));
    else this.hide();
  }
}

/**
 * @template {Stop} AnyStop
 * @param {AnyStop[]} track Not empty.
 * @param {number} x
 */
function nearestStop(track, x) {
  return track.reduce((best, stop) => (Math.abs(stop.x - x) < Math.abs(best.x - x) ? stop : best));
}
