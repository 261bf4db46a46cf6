import { useEffect, useState } from "react";
import { Files } from "../../../bridge/files";
import { watch } from "../../../shell/watch";
import { extension } from "../../../ui/paths";

/** Gives a style sheet's text, or the data URL of an image or a font. */
export type ReadLocal = (path: string) => Promise<string>;

function load(path: string): Promise<string> {
  if (extension(path) === "css") return Files.Stylesheet(path);
  return /^(woff2?|[ot]tf)$/.test(extension(path)) ? Files.Font(path) : Files.Image(path);
}

/** Reads each file that a preview names once. The function is a new one whenever one of them has changed on disk. */
export function useLocalFiles(): ReadLocal | undefined {
  const [reader, setReader] = useState<{ read: ReadLocal }>();
  useEffect(() => {
    const files = new Map<string, Promise<string>>();
    let open = true;
    const read: ReadLocal = (path) => {
      const watching = () => (open ? watch([...files.keys(), path], changed) : Promise.resolve());
      const content = files.get(path) ?? watching().then(() => load(path));
      files.set(path, content);
      return content;
    };
    const changed = (path: string) => {
      files.delete(path);
      setReader({ read: (wanted) => read(wanted) });
    };
    setReader({ read });
    return () => {
      open = false;
      watch([], changed).catch(() => {}); // it fails only as the workspace closes
      files.clear();
    };
  }, []);
  return reader?.read;
}
