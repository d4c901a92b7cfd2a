// What Python hands to the browser's code, and what its files hand to each other.

type Numbers = Float32Array | Float64Array;
type Points = [steps: Numbers, values: Numbers];
type Extent = [low: number, high: number];

/** From `Drawing` in `charts/rows.py`. */
declare const DRAWING: Record<
  | "points_per_chart" | "fewest_points_per_line" | "crowd" | "most_points_with_dots" | "most_lines_with_dots"
  | "opacity" | "least_opacity" | "span_margin",
  number
>;
/** From `palette.py`. */
declare const DASHES: number[][];
/** From `wording.py`. */
declare const POWERS: Record<"plain" | "suffixed" | "largest", number>;

/** From `pages/site.py`: the file of each pack. Empty in the single file. */
declare const RUNCARD_DATA: Record<string, string>;

interface Window {
  runcardPack(name: string, text: string): void;
}

interface Uint8ArrayConstructor {
  fromBase64?(text: string): Uint8Array<ArrayBuffer>;
}

interface Curve {
  raw: Points;
  smooth: Points[];
  gaps: Numbers;
  /** NaN or an infinity, at each of `gaps`. */
  gapValues: Numbers;
  band?: [low: Numbers, high: Numbers];
  log: boolean;
  /** How many steps have a value, before thinning. */
  logged: number;
  /** How many further values were logged, at steps that have a later one. */
  replaced: number;
  restarts: number[];
}

interface Pack {
  curve(key: string): Curve | false;
  axes: Map<string, Points>;
}

interface Line {
  pack: string;
  key: string;
  label: string;
  colour: string;
  dash?: number[];
  faint?: boolean;
  factor?: number;
}

interface Trace extends Line {
  factor: number;
  curve: Curve;
  toX: (step: number) => number;
}

interface Figure {
  lines: Line[];
  spans?: { first: number; last: number; label: string; colour: string; label_row: number }[];
  seams?: number[];
  xTitle?: string;
  yTitle?: string;
  plot?: PlotData;
  view?: AuthorsView;
  legendTitle?: string;
  sharesLegend?: boolean;
}

interface AuthorsView {
  axis: string;
  smoothing: number;
  scale: string;
  raw: boolean;
  x_limits: Extent | null;
  y_limits: Extent | null;
}

interface View {
  axis: string;
  smoothing: number;
  log: boolean;
  domain: Extent;
  withoutRaw?: boolean;
  yLimits?: Extent | null;
}

interface Row {
  x: number;
  y: number;
  series: string;
  colour: string;
  /** A line is drawn in pieces, with a break between them. */
  piece: number;
}

interface Layers {
  spans: { x: number; x2: number; colour: string }[];
  labels: { x: number; label: string; row: number }[];
  seams: { x: number }[];
  band: (Row & { y2: number })[];
  faint: (Row & { opacity: number })[];
  lines: Row[];
  dots: Row[];
  gaps: { x: number }[];
  floor: Row[];
}

interface CatalogueGroup {
  id: string;
  label: string;
  colour: string;
  dash: number[];
}

interface CatalogueRun extends CatalogueGroup {
  group: string | null;
  spelling: number;
  task: number;
  /** Whether it counts in its group's mean. */
  averaged: boolean;
  ticked: boolean;
}

/** From `pages/sample_cards.py`. */
interface Excerpt {
  start: string;
  left_out: number;
  end: string;
}

interface SampleCard {
  text: Excerpt;
  rank: string;
  scores: [name: string, value: string][];
  marks: string[];
  phrases: string[];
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
  filters: Record<string, { label: string; offered: boolean; note: string; snippet: string | null }>;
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
