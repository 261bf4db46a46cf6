// A workspace path has slashes, and "" is the root. Absolute paths from Windows have backslashes.

const lastSeparator = (path: string) =>
  Math.max(path.lastIndexOf("/"), /^[a-z]:\\|^\\\\/i.test(path) ? path.lastIndexOf("\\") : -1);

export const baseName = (path: string) => path.slice(lastSeparator(path) + 1);

export const dirName = (path: string) => path.slice(0, Math.max(lastSeparator(path), 0));

export const joinPath = (dir: string, name: string) => (dir ? `${dir}/${name}` : name);

export const isAbsolute = (path: string) => /^(\/|\\\\|[a-z]:[\\/])/i.test(path);

/** Whether path is dir or lies under it. */
export const isWithin = (path: string, dir: string) => dir === "" || path === dir || path.startsWith(`${dir}/`);

export function extension(path: string): string {
  const name = baseName(path);
  return name.includes(".") ? name.slice(name.lastIndexOf(".") + 1).toLowerCase() : "";
}

export function decodeAddress(address: string): string {
  try {
    return decodeURIComponent(address);
  } catch {
    return address; // a bare % belongs to the name
  }
}

/** The workspace path that a link in the file `from` means. A leading slash is the workspace's root. */
export function resolveLink(from: string, href: string): string {
  const target = decodeAddress(href.replace(/[?#].*/s, ""));
  const names = target.startsWith("/") || dirName(from) === "" ? [] : dirName(from).split("/");
  for (const name of target.split("/")) {
    if (name === ".." && names.length > 0 && names.at(-1) !== "..") names.pop();
    else if (name !== "." && name !== "") names.push(name);
  }
  return names.join("/");
}
