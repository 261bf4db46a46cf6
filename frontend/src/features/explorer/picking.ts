import { flatten } from "./rows";
import { select, useExplorer } from "./tree";

/** Adds an entry to the picked ones, or takes it out. */
export function toggle(path: string): void {
  const { selected, picked } = useExplorer.getState();
  const next = new Set(picked.size > 0 || selected === "" ? picked : [selected]);
  if (!next.delete(path)) next.add(path);
  select([...next].at(-1) ?? "", next);
}

/** Picks every row from the first picked entry to this one. */
export function extendTo(path: string): void {
  const { listings, expanded, selected, picked } = useExplorer.getState();
  const paths = flatten(listings, expanded).map((row) => row.path);
  const [anchor = selected] = picked;
  const [from, to] = [paths.indexOf(anchor), paths.indexOf(path)];
  if (from < 0 || to < 0) select(path);
  else select(path, from <= to ? paths.slice(from, to + 1) : paths.slice(to, from + 1).reverse());
}
