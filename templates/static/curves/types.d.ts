// A figure's lines, from the reader's choices to the rows that are drawn.

/** From `Drawing` in `charts/rows.py`. */
declare const DRAWING: Record<
  | "points_per_chart" | "fewest_points_per_line" | "crowd" | "most_points_with_dots" | "most_lines_with_dots"
  | "opacity" | "least_opacity" | "span_margin",
  number
>;

interface Trace extends Line {
  factor: number;
  curve: Curve;
  toX: (step: number) => number;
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

interface CurveStop extends Stop {
  trace: Trace;
  step: number;
  value: number;
}
