// The runs and groups that `pages/compare.py` lists for the Compare page.

/** From `palette.py`. */
declare const DASHES: number[][];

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

interface CatalogueDifferences {
  /** Every run is in one. `known` is false if few or none of its settings were found. */
  groups: { name: string; runs: string[]; known: boolean }[];
  /** A value for each group. */
  settings: { label: string; values: (string | null)[] }[];
}
