import { expect, test } from "vitest";
import { parseQuery } from "./paletteQuery";

test("the palette tells commands, files and lines apart", () => {
  expect(parseQuery("> save")).toEqual({ kind: "command", text: "save" });
  expect(parseQuery("a.go:12:3")).toEqual({ kind: "file", text: "a.go", line: 12, column: 3 });
  expect(parseQuery("a.go:")).toEqual({ kind: "file", text: "a.go" });
  expect(parseQuery(":7")).toEqual({ kind: "file", text: "", line: 7 });
});
