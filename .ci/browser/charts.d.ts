// The parts of Vega that charts use, and what a chart hands to its reader.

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

/** What a chart needs of the page that it is on. */
interface ChartBoard {
  page: HTMLElement;
  state: { smoothing: number; scale: string; axis: string; zoom: Extent | null };
  set(change: { zoom: Extent | null }): void;
}

/** From `Plot` in `charts/figures.py`. */
interface PlotData {
  kind: string;
  slots: Record<string, string>;
  data: { points: PlotPoint[] } & Record<string, object[]>;
  height: number | null;
}

interface PlotPoint {
  label: string;
  colour: string;
  text: string;
  x: number | string;
  y?: number;
  low?: number;
  high?: number;
  at?: string;
  /** Of a run against a setting. One that failed has no `y`, and lies at an edge. */
  state?: "counted" | "short" | "broken" | "failed";
  atTop?: boolean;
  /** Why it is set aside. */
  reason?: string;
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

interface CurveStop extends Stop {
  trace: Trace;
  step: number;
  value: number;
}

interface PlotStop extends Stop {
  point: PlotPoint;
}

interface Description {
  content: Node[];
  speech: string;
  /** The run to highlight. */
  series: string | null;
}

type Cell = string | number | undefined;
