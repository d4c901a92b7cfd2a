// @ts-check
// Samples as elements, like those of `samples.html`. What the model wrote only ever becomes text nodes.

const GROUPS_AT_FIRST = 3;
// For a reader who only passes by.
const GROUPS_UNASKED = 1;
const MORE_AT_A_TIME = 12;
const CARDS_AT_FIRST = 4;
const CARDS_AT_FIRST_IN_HISTORY = 2;
const STEPS_AT_FIRST = 6;
// A result with more characters than this is folded.
const LONG_RESULT = 240;

/** @param {number} count */
function withCommas(count) {
  return count.toLocaleString("en-US");
}

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun) {
  return `${withCommas(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * @param {string} text
 * @param {RegExp | null} pattern
 */
function highlighted(text, pattern) {
  if (!pattern) return [text];
  return text.split(pattern).map((part, position) => (position % 2 ? element("mark", "", part) : part));
}

/**
 * @param {Excerpt} text
 * @param {RegExp | null} pattern
 * @returns {HTMLElement}
 */
function excerptElement(text, pattern, className = "") {
  const box = element("pre", className, ...highlighted(text.start, pattern));
  if (text.left_out) {
    const gap = element("span", "left-out", `${withCommas(text.left_out)} characters left out`);
    box.append(gap, ...highlighted(text.end, pattern));
  }
  box.tabIndex = 0;
  return box;
}

/**
 * A long text scrolls in its box, where a match, or the loop that it ends in, could be out of sight.
 * @param {HTMLElement} parent
 */
function revealMatches(parent) {
  for (const box of parent.querySelectorAll("pre")) {
    const match = box.querySelector("mark");
    if (match && !box.scrollTop && match.offsetTop + match.offsetHeight > box.clientHeight) {
      box.scrollTop = match.offsetTop - box.clientHeight / 2;
    } else if (!match && box.matches(".loop")) {
      box.scrollTop ||= box.scrollHeight;
    }
  }
}

/**
 * The button that was pressed is gone, so the keyboard goes on from what it added.
 * @param {HTMLElement} added
 */
function continueAt(added) {
  revealMatches(/** @type {HTMLElement} */ (added.parentElement));
  added.tabIndex = -1;
  added.focus({ preventScroll: true });
}

/**
 * Adds the first items to `parent`, and a button for more.
 * @template Item
 * @param {HTMLElement} parent
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement} draw
 * @param {number} count
 * @param {string} noun
 * @returns {HTMLElement} The first that was added.
 */
function appendSome(parent, items, draw, count, noun) {
  const drawn = items.slice(0, count).map(draw);
  const rest = items.slice(count);
  parent.append(...drawn);
  if (rest.length) {
    const button = element("button", "", "Show more");
    const more = element("p", "more", button, ` ${counted(rest.length, noun)} not shown`);
    button.addEventListener("click", () => {
      more.remove();
      const first = appendSome(parent, rest, draw, MORE_AT_A_TIME, noun);
      continueAt(first);
    });
    parent.append(more);
  }
  return drawn[0];
}

/**
 * Adds a few steps from the first to the last, and a button for all.
 * @param {HTMLElement} parent
 * @param {number[]} steps
 * @param {(step: number) => HTMLElement} draw
 * @param {number[]} preferred The steps to pick the few from.
 */
function appendHistory(parent, steps, draw, preferred = steps) {
  const spread = Array.from({ length: STEPS_AT_FIRST }, (_, turn) => Math.round((turn * (preferred.length - 1)) / (STEPS_AT_FIRST - 1)));
  const picked = new Set([steps[0], steps.at(-1), ...spread.map((position) => preferred[position])]);
  const few = steps.length > STEPS_AT_FIRST ? steps.filter((step) => picked.has(step)) : steps;
  const list = element("div", "", ...few.map(draw));
  parent.append(list);
  if (few.length === steps.length) return;
  const button = element("button", "", "Show all steps");
  list.prepend(element("p", "more", button, ` ${few.length} of ${counted(steps.length, "step")} shown`));
  button.addEventListener("click", () => {
    list.replaceChildren(...steps.map(draw));
    continueAt(list);
  });
}

/** Draws one view of one run's samples. */
class SampleDrawing {
  /**
   * @param {SampleSet} set
   * @param {SampleView} view
   */
  constructor(set, view) {
    this.set = set;
    const pattern = searchPattern(view.search);
    this.inPrompts = view.within ? pattern : null;
    const ofFilter = searchPattern(set.filters[view.filter]?.snippet ?? "");
    this.inCompletions = (view.within ? null : pattern) ?? ofFilter;
    this.cardsAtFirst = view.prompt ? CARDS_AT_FIRST_IN_HISTORY : CARDS_AT_FIRST;
  }

  /** @param {string} key */
  prompt(key) {
    return excerptElement(this.set.prompts[key], this.inPrompts, "prompt");
  }

  /** @param {number} step */
  stepName(step) {
    return `${this.set.name === "evaluation" ? "Evaluation at step" : "Step"} ${withCommas(step)}`;
  }

  /**
   * @param {SampleGroup} group
   * @param {string} title
   * @param {HTMLElement[]} above What stands between the title and the completions.
   * @returns {HTMLElement}
   */
  group(group, title, ...above) {
    const cards = element("div", "completions");
    appendSome(cards, group.cards, (card) => this.card(card), this.cardsAtFirst, "completion");
    const heading = element("h3", "", `${title} `, element("small", "", group.facts));
    const section = element("section", "group", heading, ...above, cards);
    section.dataset.step = String(group.step);
    return section;
  }

  /** @param {SampleCard} card */
  card(card) {
    const line = element("p", "");
    if (card.rank) line.append(element("b", "", card.rank), " ");
    for (const mark of card.marks) line.append(element("em", "", this.set.filters[mark].label), " ");
    for (const [name, value] of card.scores) line.append(element("span", "", `${name} `, element("b", "", value)), " ");
    if (card.boxes.length) return element("div", "", line, element("ol", "conversation", ...card.boxes.map((box) => this.box(box))));
    const className = card.marks.includes("loops") ? "loop" : "";
    return element("div", "", line, excerptElement(card.text, this.inCompletions, className));
  }

  /** @param {SampleBox} box */
  box(box) {
    const item = element("li", box.trouble ? "troubled" : "");
    item.dataset.kind = box.kind;
    const who = element("span", "who", box.label);
    if (box.trouble) who.append(" ", element("em", "", box.trouble));
    const text = excerptElement(box.text, this.inCompletions);
    const length = box.text.start.length + box.text.left_out + box.text.end.length;
    if (box.kind === "gap") {
      item.append(who);
    } else if (box.kind === "result" && length > LONG_RESULT) {
      who.append(` · ${counted(length, "character")}`);
      // No `details`: the page remembers those by their position, and these come and go.
      const button = element("button", "fold", who);
      const unfold = (/** @type {boolean} */ isOpen) => {
        text.hidden = !isOpen;
        button.setAttribute("aria-expanded", String(isOpen));
      };
      unfold(Boolean(box.trouble || text.querySelector("mark")));
      button.addEventListener("click", () => unfold(Boolean(text.hidden)));
      item.append(button, text);
    } else {
      item.append(who, text);
    }
    return item;
  }
}
