// A run's samples as Python packs them, and a view of them.

/** From `pages/sample_cards.py`. */
interface Excerpt {
  start: string;
  left_out: number;
  end: string;
}

interface SampleBox {
  kind: "model" | "call" | "result" | "user" | "gap";
  label: string;
  trouble: string;
  text: Excerpt;
}

interface SampleCard {
  text: Excerpt;
  rank: string;
  scores: [name: string, value: string][];
  marks: string[];
  phrases: string[];
  boxes: SampleBox[];
}

interface SampleGroup {
  step: number;
  prompt: string;
  facts: string;
  cards: SampleCard[];
}

/** From `pages/samples.py`. */
interface SampleSet {
  name: string;
  coverage: string;
  filters: Record<string, { label: string; offered: boolean; note: string; snippet: string | null; listed: boolean }>;
  prompts: Record<string, Excerpt>;
  groups: SampleGroup[];
}

interface SampledRun {
  id: string;
  name: string;
  /** The keys of its prompts, by the name of the set. */
  prompts: Record<string, string[]>;
}

/** What the address says. */
type SampleView = Record<"set" | "step" | "search" | "within" | "filter" | "prompt" | "beside", string>;
