// What Python hands to every page, and the curves in a pack.

type Numbers = Float32Array | Float64Array;
type Points = [steps: Numbers, values: Numbers];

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
