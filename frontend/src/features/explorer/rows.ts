import type { Item } from "../../bridge/files";
import { joinPath } from "../../ui/paths";

export interface Listing {
  items: Item[];
  error?: string;
}

export interface TreeRow extends Item {
  path: string;
  depth: number;
  position: number;
  siblings: number;
  /** A row that only holds the field for a new name. */
  placeholder?: boolean;
}

/** A name being typed: for the entry `path`, or for a new one in the folder `path`. */
export interface Naming {
  kind: "rename" | "file" | "folder";
  path: string;
}

/** The visible rows of the tree, top to bottom. */
export function flatten(
  listings: ReadonlyMap<string, Listing>,
  expanded: ReadonlySet<string>,
  naming?: Naming,
): TreeRow[] {
  const rows: TreeRow[] = [];
  const add = (dir: string, depth: number) => {
    const items = listings.get(dir)?.items ?? [];
    if (naming && naming.kind !== "rename" && naming.path === dir) {
      rows.push({
        name: "",
        isDir: naming.kind === "folder",
        path: `${dir}/`,
        depth,
        position: 1,
        siblings: items.length + 1,
        placeholder: true,
      });
    }
    items.forEach((item, index) => {
      const path = joinPath(dir, item.name);
      rows.push({ ...item, path, depth, position: index + 1, siblings: items.length });
      if (item.isDir && expanded.has(path)) add(path, depth + 1);
    });
  };
  add("", 0);
  return rows;
}

/** The folders above a path, outermost first, without the root. */
export function ancestors(path: string): string[] {
  const names = path.split("/").slice(0, -1);
  return names.map((_, index) => names.slice(0, index + 1).join("/"));
}
