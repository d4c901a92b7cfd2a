// The rows that a plot carries.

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

interface PlotStop extends Stop {
  point: PlotPoint;
}
