import { expect, test } from "vitest";
import { findMentions, keepLocated } from "./mentions";

const disk = ["src/a.py", "my dir/b.py", "Makefile", "文档/说明.md", "C:\\p\\a.cs", "app/[id]/page.tsx"];

test.each([
  ["See src/a.py.", "src/a.py"],
  ["src/a.py:12:3: undefined", "src/a.py 12 3"],
  ["(src/a.py#L7)", "src/a.py 7"],
  ["[src/a.py]", "src/a.py"],
  ["FAILED src/a.py::test_add", "src/a.py"],
  ['  File "my dir/b.py", line 4, in f', "my dir/b.py 4"],
  ["my dir/b.py:2", "my dir/b.py 2"],
  ["make: *** [Makefile:3: all] Error 1", "Makefile 3"],
  ["请看src/a.py:5的内容，和 文档/说明.md。", "src/a.py 5, 文档/说明.md"],
  ["C:\\p\\a.cs(10,2): error", "C:\\p\\a.cs 10 2"],
  ["at app/[id]/page.tsx:1", "app/[id]/page.tsx 1"],
  ["https://example.com/?file=src/a.py src/a.pyc other/src/a.py", ""],
])("%s names %j", (text, named) => {
  const located = disk.map((name) => ({ name }));
  const links = keepLocated(findMentions(text), located);
  expect(links.map(({ name, line, column }) => [name, line, column].join(" ").trim()).join(", ")).toBe(named);
});
