// @ts-check
// The viewer of a run's samples. A control only changes the address, and the address sets controls and text.

/** @type {Map<string, Promise<any>>} */
const samplePacks = new Map();
/** @type {Map<Element, SampleViewer>} */
const sampleViewers = new Map();

/** @param {string} name A run's id, or "index". `pages/samples.py` makes these packs. */
function loadSamples(name) {
  if (!samplePacks.has(name)) {
    const bytes = packText(`samples-${name}`).then(inflate);
    samplePacks.set(name, bytes.then((inflated) => JSON.parse(new TextDecoder().decode(inflated))));
  }
  return samplePacks.get(name);
}

class SampleViewer {
  /**
   * @param {HTMLElement} root
   * @param {string} runId
   */
  constructor(root, runId) {
    this.root = root;
    this.runId = runId;
    this.view = WHOLE_SELECTION;
    /** @type {SampledRun[]} */
    this.runs = [];
    // Counts the views asked for, so that one whose data comes late is dropped.
    this.turn = 0;
    this.typing = false;
    this.asked = "";
    this.part(".toolbar").addEventListener("input", ({ target }) => {
      const { name, value } = /** @type {HTMLInputElement} */ (target);
      this.change(name, value);
    });
    /** @type {number[]} The buttons for more that were pressed, each by its position at the time. */
    this.pressed = [];
    this.isReplaying = false;
    // Before the button's own listener, which removes it.
    this.part(".shown").addEventListener("click", ({ target }) => this.notePress(target), true);
  }

  get buttons() {
    return [...this.part(".shown").querySelectorAll("button")];
  }

  get viewName() {
    return `${this.runId} ${this.asked}`;
  }

  /** @param {EventTarget | null} target */
  notePress(target) {
    if (!(target instanceof HTMLButtonElement)) return;
    this.pressed.push(this.buttons.indexOf(target));
    if (!this.isReplaying) keepPlace({ samples: { view: this.viewName, pressed: this.pressed } });
  }

  /** Unfolds what the reader had unfolded at this step of the history. */
  replay() {
    /** @type {Place["samples"]} */
    const kept = history.state?.samples;
    this.isReplaying = true;
    for (const position of kept?.view === this.viewName ? kept.pressed : []) this.buttons[position]?.click();
    this.isReplaying = false;
  }

  /** @param {string} selector */
  part(selector) {
    return /** @type {HTMLElement} */ (this.root.querySelector(selector));
  }

  /**
   * @param {string} name
   * @param {string} value
   */
  change(name, value) {
    const view = { ...this.view, [name]: value };
    // A step that the reader did not pick should not narrow a search.
    if (name !== "step" && !addressedSamples()) view.step = ALL_STEPS;
    if (name === "set") Object.assign(view, { step: ALL_STEPS, prompt: "", beside: "" });
    // Back undoes a search as a whole, not letter by letter.
    const stillTyping = this.typing && name === "search";
    const keys = Object.fromEntries(SAMPLE_KEYS.map((key) => [key, view[key] || null]));
    setAddress(keys, { step: !stillTyping, place: this.root.id });
    this.typing = name === "search";
    this.show();
  }

  /** After a link, Back or a reload. What the reader has unfolded stays, unless other samples are asked for. */
  arrive() {
    this.typing = false;
    if (JSON.stringify(addressedSamples()) !== this.asked) this.show({ arriving: true });
  }

  async show({ arriving = false } = {}) {
    const turn = ++this.turn;
    const asked = addressedSamples();
    this.asked = JSON.stringify(asked);
    try {
      /** @type {[SampleSet[], SampledRun[]]} */
      const [sets, runs] = await Promise.all([loadSamples(this.runId), loadSamples("index")]);
      this.runs = runs;
      const set = sets.find((each) => each.name === asked?.set) ?? sets[0];
      const lastStep = { ...WHOLE_SELECTION, step: String(stepsOf(set.groups).at(-1)) };
      const { view, remarks } = possibleView(asked ?? lastStep, set, this.othersWith(set, asked?.prompt ?? ""));
      /** @type {SampleSet[]} */
      const otherSets = view.beside ? await loadSamples(view.beside) : [];
      if (turn !== this.turn) return;
      this.view = view;
      this.setControls(sets, set);
      // The reader may have gone on while the samples were loading.
      const hasStayed = isAtKeptPlace();
      this.draw(set, otherSets.find((each) => each.name === set.name), remarks);
      this.pressed = [];
      if (!arriving || !currentPage().contains(this.root)) return;
      this.replay();
      if (hasStayed) restorePlace();
    } catch (error) {
      this.part(".found").textContent = `The samples could not be loaded: ${/** @type {Error} */ (error).message}.`;
    }
  }

  /**
   * @param {SampleSet} set
   * @param {string} prompt
   */
  othersWith(set, prompt) {
    return this.runs.filter((run) => run.id !== this.runId && run.prompts[set.name]?.includes(prompt));
  }

  /**
   * @param {SampleSet[]} sets
   * @param {SampleSet} set
   */
  setControls(sets, set) {
    const { view } = this;
    const search = /** @type {HTMLInputElement} */ (this.part("[name=search]"));
    const typed = view.search.replace(/[\r\n]+/g, " ");
    if (search.value !== typed) search.value = typed;
    const within = /** @type {HTMLSelectElement} */ (this.part("[name=within]"));
    within.value = view.within;
    within.hidden = !Object.keys(set.prompts).length;

    const groups = set.groups.filter((group) => !view.prompt || group.prompt === view.prompt || String(group.step) === view.step);
    const steps = stepsOf(groups).map((step) => [String(step), withCommas(step)]);
    const filters = Object.entries(set.filters).filter(([mark, filter]) => filter.offered && (filter.listed || mark === view.filter)).map(([mark, filter]) => {
      const count = countCards(matchingGroups(set, { ...WHOLE_SELECTION, filter: mark }));
      return [mark, `${filter.label} (${withCommas(count)})`];
    });
    const others = this.othersWith(set, view.prompt).map((run) => [run.id, run.name]);
    this.offer("set", sets.map((each) => [each.name, each.name]), set.name);
    this.offer("step", [[ALL_STEPS, "All"], ...steps], view.step);
    this.offer("filter", [["", "All"], ...filters], view.filter);
    this.offer("beside", [["", "No other run"], ...others], view.beside);
    this.part(".toolbar").hidden = false;
  }

  /**
   * @param {string} name
   * @param {string[][]} options The value and the label of each.
   * @param {string} chosen
   */
  offer(name, options, chosen) {
    const select = /** @type {HTMLSelectElement} */ (this.part(`[name=${name}]`));
    // New options would close a list that the reader has open.
    if (String(options) !== String([...select.options].map((option) => [option.value, option.textContent]))) {
      select.replaceChildren(...options.map(([value, label]) => new Option(label, value)));
    }
    select.value = chosen;
    /** @type {HTMLElement} */ (select.parentElement).hidden = options.length === 1;
  }

  /**
   * @param {SampleSet} set
   * @param {SampleSet | undefined} otherSet
   * @param {string[]} remarks
   */
  draw(set, otherSet, remarks) {
    const { view } = this;
    const groups = matchingGroups(set, view);
    const drawing = new SampleDrawing(set, view);
    const shown = this.part(".shown");
    shown.replaceChildren();
    if (view.prompt) {
      shown.append(element("h3", "", "One prompt over training ", this.link("All prompts", { step: ALL_STEPS })), drawing.prompt(view.prompt));
    }
    if (otherSet) {
      this.drawBeside(set, otherSet);
    } else if (view.prompt) {
      const steps = stepsOf(groups);
      appendHistory(shown, steps, (step) => drawing.group(groups[steps.indexOf(step)], drawing.stepName(step)));
    } else {
      const count = addressedSamples() ? GROUPS_AT_FIRST : GROUPS_UNASKED;
      appendSome(shown, groups, (group) => this.withPrompt(drawing, group), count, "group");
    }
    revealMatches(shown);
    const lacking = Object.values(set.filters).filter((filter) => !filter.offered);
    this.part(".coverage").textContent = set.coverage;
    this.part(".found").replaceChildren(...remarks.map((remark) => `${remark} `), ...this.found(set, groups));
    this.part(".lacking").textContent = lacking.map((filter) => filter.note).join(" ");
  }

  /**
   * @param {SampleDrawing} drawing
   * @param {SampleGroup} group
   */
  withPrompt(drawing, group) {
    const title = drawing.stepName(group.step);
    if (!group.prompt) return drawing.group(group, title);
    const { prompt } = group;
    const links = element("p", "follow");
    const steps = drawing.set.groups.filter((each) => each.prompt === prompt).length;
    const [other] = this.othersWith(drawing.set, prompt);
    if (steps > 1) links.append(this.link(`This prompt at ${counted(steps, "step")}`, { prompt }));
    if (other) links.append(this.link("Beside another run", { prompt, beside: other.id }));
    return drawing.group(group, title, drawing.prompt(prompt), links);
  }

  /**
   * A row for each step at which either run has the prompt.
   * @param {SampleSet} set
   * @param {SampleSet} otherSet
   */
  drawBeside(set, otherSet) {
    const sides = [{ id: this.runId, set }, { id: this.view.beside, set: otherSet }].map((side) => ({
      name: this.runs.find((run) => run.id === side.id)?.name,
      drawing: new SampleDrawing(side.set, this.view),
      groups: matchingGroups(side.set, this.view),
    }));
    const row = (/** @type {number} */ step) => {
      const cells = sides.map(({ name, drawing, groups }) => {
        const group = groups.find((each) => each.step === step);
        return group ? drawing.group(group, `${drawing.stepName(step)} · ${name}`) : element("div", "");
      });
      return element("div", "two-runs", ...cells);
    };
    const steps = stepsOf(sides.flatMap((side) => side.groups));
    const inBoth = steps.filter((step) => sides.every((side) => side.groups.some((group) => group.step === step)));
    appendHistory(this.part(".shown"), steps, row, inBoth.length < STEPS_AT_FIRST ? steps : inBoth);
  }

  /**
   * What is shown, in words: on paper there are no controls.
   * @param {SampleSet} set
   * @param {SampleGroup[]} groups
   */
  found(set, groups) {
    const { view } = this;
    const count = countCards(groups);
    const filter = set.filters[view.filter];
    const words = [count ? counted(count, "completion") : "No completion"];
    if (view.beside) words.push("of this run");
    if (filter) words.push(filter.snippet === null ? `marked “${filter.label.toLowerCase()}”` : `with ${filter.label}`);
    if (view.search.trim()) words.push(`with “${view.search.trim()}”${view.within ? " in the prompt" : ""}`);
    if (view.step !== ALL_STEPS) words.push(`at step ${withCommas(Number(view.step))}`);
    else if (count) words.push(`at ${counted(stepsOf(groups).length, "step")}`);
    const sentence = `${words.join(" ")} in this report. ${filter && count ? filter.note : ""} `;
    const elsewhere = countCards(matchingGroups(set, { ...view, step: ALL_STEPS })) - count;
    if (!elsewhere || !(filter || view.search.trim())) return [sentence];
    return [sentence, this.link(`${withCommas(elsewhere)} at other steps`, { ...view, step: ALL_STEPS })];
  }

  /**
   * @param {string} text
   * @param {Partial<SampleView>} view
   */
  link(text, view) {
    const link = element("a", "", text);
    link.href = samplesAddress(this.root.id, { ...WHOLE_SELECTION, set: this.view.set, ...view });
    return link;
  }
}

/** @param {HTMLElement} page */
function showSamples(page) {
  const root = page.querySelector(".samples");
  if (!(root instanceof HTMLElement)) return;
  if (!sampleViewers.has(root)) sampleViewers.set(root, new SampleViewer(root, page.id));
  sampleViewers.get(root)?.arrive();
}

onAddress(showSamples);
