import { expect, test } from "vitest";
import { splitGlobs } from "./globs";
import { flatten } from "./rows";

const listings = new Map([
  ["", { items: [{ name: "a", isDir: true }, { name: "z" }] }],
  ["a", { items: [{ name: "b", isDir: true }] }],
  ["a/b", { items: [{ name: "c" }] }],
]);

test("a folder shows its rows only while every folder above it is open", () => {
  expect(flatten(listings, new Set(["a/b"])).map(({ path }) => path)).toEqual(["a", "z"]);
  expect(flatten(listings, new Set(["a", "a/b"])).map(({ path }) => path)).toEqual(["a", "a/b", "a/b/c", "z"]);
});

test("a new name is typed at the top of its folder", () => {
  expect(flatten(listings, new Set(["a"]), { kind: "file", path: "a" })[1]).toMatchObject({
    placeholder: true,
    depth: 1,
  });
});

test("a comma inside braces does not split globs", () => {
  expect(splitGlobs("*.{ts,tsx}, !vendor,")).toEqual(["*.{ts,tsx}", "!vendor"]);
});
