import { expect, test } from "vitest";
import { mentionsIn, tokenAt } from "./token";

const at = (text: string) => tokenAt(text, text.length);

test("@ asks for files anywhere but inside an address, also after Chinese", () => {
  expect(at("look at @src/ma")).toEqual({ sign: "@", query: "src/ma", start: 8, end: 15 });
  expect(at("请看@主")?.query).toBe("主");
  expect(at("mail me@example.com")).toBeUndefined();
  expect(at("@done now")).toBeUndefined();
});

test("/ asks for skills only at the start", () => {
  expect(at("/code")).toMatchObject({ sign: "/", query: "code" });
  expect(at("see /etc")).toBeUndefined();
});

test("a typed mention ends before the sentence's punctuation, and an address is none", () => {
  expect(mentionsIn("see @src/a.py, (@./b.py:12) @docs/ 和@c.py，me@d.org")).toEqual([
    "src/a.py",
    "b.py",
    "docs",
    "c.py",
  ]);
});
