// @ts-check
// Samples as elements, like those of `samples.html`. What the model wrote only ever becomes text nodes.

const GROUPS_AT_FIRST = 3;
const GROUPS_AT_A_TIME = 12;
const CARDS_AT_FIRST = 4;
const CARDS_AT_FIRST_BESIDE = 2;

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
 * A long text scrolls in its box, where a match could be out of sight.
 * @param {HTMLElement} parent
 */
function revealMatches(parent) {
  for (const box of parent.querySelectorAll("pre")) {
    const match = box.querySelector("mark");
    if (match && !box.scrollTop && match.offsetTop + match.offsetHeight > box.clientHeight) {
      box.scrollTop = match.offsetTop - box.clientHeight / 2;
    }
  }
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
    const more = element("p", "more", button, ` ${counted(rest.length, `more ${noun}`)}`);
    button.addEventListener("click", () => {
      more.remove();
      const first = appendSome(parent, rest, draw, GROUPS_AT_A_TIME, noun);
      revealMatches(parent);
      first.tabIndex = -1;
      first.focus({ preventScroll: true });
    });
    parent.append(more);
  }
  return drawn[0];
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
    this.inCompletions = view.within ? null : pattern;
    this.cardsAtFirst = view.beside ? CARDS_AT_FIRST_BESIDE : CARDS_AT_FIRST;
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
    section.dataset.step = group.step;
    return section;
  }

  /** @param {SampleCard} card */
  card(card) {
    const line = element("p", "");
    if (card.rank) line.append(element("b", "", card.rank), " ");
    for (const mark of card.marks) line.append(element("em", "", this.set.filters[mark].label), " ");
    for (const [name, value] of card.scores) line.append(element("span", "", `${name} `, element("b", "", value)), " ");
    return element("div", "", line, excerptElement(card.text, this.inCompletions));
  }
}
