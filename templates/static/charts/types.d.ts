// The parts of Vega that charts use, a figure as Python describes it, and what a chart hands to its reader.

type Extent = [low: number, high: number];
type Cell = string | number | undefined;

declare const RUNCARD_SPECS: Record<string, object>;
declare function vegaEmbed(host: HTMLElement, spec: object, options: object): Promise<Embedded>;

interface VegaSpec {
  data: { name: string; source?: string; values?: object[]; transform?: { type: string; expr?: string }[] }[];
  signals: object[];
  marks: VegaMark[];
  scales: object[];
  legends?: Record<string, unknown>[];
}

interface VegaMark {
  from: { data?: string; facet?: { data: string } };
  encode: { update: Record<string, unknown> };
  marks?: VegaMark[];
}

interface Embedded {
  view: {
    scale(name: "x" | "y"): { (value: unknown): number; invert: (pixel: number) => number };
    signal(name: string, value: unknown): Embedded["view"];
    runAsync(): Promise<unknown>;
    origin(): [x: number, y: number];
    padding(): { left: number; top: number };
    width(): number;
    height(): number;
    toSVG(): Promise<string>;
    toCanvas(scale: number): Promise<HTMLCanvasElement>;
  };
  finalize(): void;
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
  shortLabels?: [string, string][];
  sharesLegend?: boolean;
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

interface AuthorsView {
  axis: string;
  smoothing: number;
  scale: string;
  raw: boolean;
  x_limits: Extent | null;
  y_limits: Extent | null;
}

/** What a chart needs of the page that it is on. */
interface ChartBoard {
  page: HTMLElement;
  state: { smoothing: number; scale: string; axis: string; zoom: Extent | null };
  set(change: { zoom: Extent | null }): void;
}

interface Pixel {
  x: number;
  y: number;
}

/** A value that can be read. */
interface Stop {
  label: string;
  /** Its place along its track. */
  x: number;
}

interface Description {
  content: Node[];
  speech: string;
  /** The run to highlight. */
  series: string | null;
}
