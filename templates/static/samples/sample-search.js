// @ts-check
// Find the samples that a view asks for.

/**
 * Literal, but for case and the kind of white space: a search box cannot hold a line break.
 * @param {string} search
 * @returns {RegExp | null} It captures the match, so that `split` keeps it.
 */
function searchPattern(search) {
  const words = search.trim().split(/\s+/).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return search.trim() ? new RegExp(`(${words.join("\\s+")})`, "iu") : null;
}

/**
 * @param {Excerpt | undefined} text
 * @param {RegExp | null} pattern
 */
function excerptMatches(text, pattern) {
  if (!pattern) return true;
  return text !== undefined && (pattern.test(text.start) || pattern.test(text.end));
}

/**
 * @param {SampleSet} set
 * @param {SampleView} view
 * @returns {SampleGroup[]} Each with only its matching cards.
 */
function matchingGroups(set, view) {
  const pattern = searchPattern(view.search);
  const found = [];
  for (const group of set.groups) {
    if (view.step !== ALL_STEPS && String(group.step) !== view.step) continue;
    if (view.prompt && group.prompt !== view.prompt) continue;
    const cards = group.cards
      .filter((card) => !view.filter || card.marks.includes(view.filter) || card.phrases.includes(view.filter))
      .filter((card) => {
        const texts = view.within ? [set.prompts[group.prompt]] : [card.text, ...card.boxes.map((box) => box.text)];
        return texts.some((text) => excerptMatches(text, pattern));
      });
    if (cards.length) found.push({ ...group, cards });
  }
  return found;
}

/** @param {SampleGroup[]} groups */
function countCards(groups) {
  return groups.reduce((count, group) => count + group.cards.length, 0);
}

/** @param {SampleGroup[]} groups */
function stepsOf(groups) {
  return [...new Set(groups.map((group) => group.step))].sort((a, b) => a - b);
}
