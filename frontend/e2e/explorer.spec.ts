import { rmSync } from "node:fs";
import type { Page } from "@playwright/test";
import { row } from "./editing";
import { expect, expectAccessible, runCommand, test } from "./harness";

async function choose(page: Page, name: string, action: string) {
  await row(page, name).click({ button: "right" });
  await page.getByRole("menuitem", { name: action, exact: true }).click();
}

test("the tree follows the disk and is walked by keys", async ({ app, page }) => {
  app.write({ "src/file10.txt": "ten", "src/file2.txt": "two", "z.txt": "" });
  await app.start();
  await expect(page.getByRole("treeitem")).toHaveText(["src", "z.txt"]);
  await page.keyboard.press("ControlOrMeta+Shift+E");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("ArrowRight");
  await expect(page.getByRole("treeitem")).toHaveText(["src", "file2.txt", "file10.txt", "z.txt"]);
  app.write({ "src/<b>new.txt": "" });
  rmSync(app.path("z.txt"));
  await expect(page.getByRole("treeitem")).toHaveText(["src", "<b>new.txt", "file2.txt", "file10.txt"]);
  await page.keyboard.press("f");
  await page.keyboard.press("Enter");
  await expect(page.locator(".view-lines")).toHaveText("two");
});

test("files are made, renamed, copied and moved, and nothing is replaced", async ({ app, page }) => {
  app.write({ "a.txt": "A", "lib/keep.txt": "" });
  await app.start();
  await choose(page, "lib", "New File");
  await page.getByRole("textbox", { name: "Name" }).fill("deep/new.txt");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("tab", { name: "new.txt" })).toBeVisible();
  expect(app.read("lib/deep/new.txt")).toBe("");

  await row(page, "a.txt").click();
  await page.keyboard.press("F2");
  await page.getByRole("textbox", { name: "Name" }).fill("lib");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert").filter({ hasText: "already exists" })).toBeVisible();
  await page.getByRole("textbox", { name: "Name" }).fill("b.txt");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("tab", { name: "b.txt" })).toBeVisible();

  await expect(page.getByRole("tree")).toBeFocused();
  await page.keyboard.press("ControlOrMeta+C");
  await page.keyboard.press("ControlOrMeta+V");
  await row(page, "b copy.txt").dragTo(row(page, "deep"));
  await expect.poll(() => app.read("lib/deep/b copy.txt")).toBe("A");
  await choose(page, "b.txt", "Cut");
  await choose(page, "lib", "Paste");
  await expect.poll(() => [app.read("b.txt"), app.read("lib/b.txt")]).toEqual([undefined, "A"]);
});

test("a delete is confirmed, and can be taken back after a restart", async ({ app, page }) => {
  app.write({ "docs/a.txt": "precious" });
  await app.start();
  await choose(page, "docs", "Delete");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Cancel" }).click();
  expect(app.read("docs/a.txt")).toBe("precious");
  await choose(page, "docs", "Delete");
  await page.getByRole("button", { name: "Delete" }).click();
  await expect(page.getByText("This folder is empty")).toBeVisible();

  await app.restart();
  await runCommand(page, "Recently Deleted");
  await page.getByRole("button", { name: "Restore", exact: true }).click();
  await expect.poll(() => app.read("docs/a.txt")).toBe("precious");
});

test("several entries are picked, moved, deleted and brought back together", async ({ app, page }) => {
  app.write({ "lib/keep.txt": "", "a.txt": "A", "b.txt": "B", "c.txt": "C", "d.txt": "D" });
  await app.start();
  const picked = page.getByRole("treeitem", { selected: true });
  await row(page, "c.txt").click({ modifiers: ["ControlOrMeta"] });
  await row(page, "a.txt").click({ modifiers: ["Shift"] });
  await row(page, "b.txt").click({ modifiers: ["ControlOrMeta"] });
  await expect(picked).toHaveText(["a.txt", "c.txt"]);
  await expectAccessible(page);
  await row(page, "a.txt").dragTo(row(page, "lib"));
  await expect(page.getByRole("treeitem")).toHaveText(["lib", "a.txt", "c.txt", "keep.txt", "b.txt", "d.txt"]);

  await page.keyboard.press("Home");
  for (let n = 0; n < 4; n++) await page.keyboard.press("Shift+ArrowDown");
  await choose(page, "b.txt", "Delete");
  await expect(page.getByRole("dialog")).toContainText("Delete 2 items?");
  await page.getByRole("button", { name: "Delete" }).click();
  await expect(page.getByRole("treeitem")).toHaveText(["d.txt"]);
  await page.getByRole("button", { name: "Undo" }).click();
  await expect.poll(() => [app.read("lib/c.txt"), app.read("b.txt")]).toEqual(["C", "B"]);
});

test("the menu gives a folder's size and path, and reveals it", async ({ app, page }) => {
  app.write({ "data/a.bin": new Uint8Array(2048), "data/sub/b.bin": new Uint8Array(1024) });
  await app.start();
  await choose(page, "data", "Folder Size");
  await expect(page.getByRole("dialog")).toContainText("3.0 KB2 files, 1 folder");
  await page.keyboard.press("Escape");
  await choose(page, "data", "Reveal in File Manager");
  await expect.poll(() => app.opened().join()).toContain(app.dir);
  await choose(page, "data", "Copy Path");
  await page.locator(".xterm").click({ button: "right" });
  await page.getByRole("menuitem", { name: "Paste" }).click();
  await expect(page.locator(".xterm-rows")).toContainText(app.path("data"));
});

test("search results open at their line, and a bad pattern is explained", async ({ app, page }) => {
  app.write({
    ".gitignore": "out/\n",
    "out/x.py": "needle_0",
    "a.py": "pass\n  x = needle_12\n",
    "b.go": "// Needle_3\n",
  });
  await app.start();
  await page.keyboard.press("ControlOrMeta+Shift+F");
  await page.getByRole("button", { name: "Use a regular expression" }).click();
  const pattern = page.getByRole("textbox", { name: "Search", exact: true });
  await pattern.fill("needle_(");
  await expect(page.getByRole("alert")).toContainText("not a valid regular expression");
  await pattern.fill("needle_\\d+");
  await expect(page.getByText("2 results in 2 files")).toBeVisible();
  await expectAccessible(page);
  await page.getByLabel("Files to include").fill("*.py");
  await expect(page.getByText("1 result in 1 file")).toBeVisible();
  await page.getByRole("button", { name: "needle_12" }).click();
  await expect(page.getByRole("contentinfo")).toContainText("Ln 2, Col 16");
});

test("a folder of many files draws only the rows in view", async ({ app, page }) => {
  app.write(Object.fromEntries(Array.from({ length: 5000 }, (_, n) => [`many/f${n}.txt`, ""])));
  await app.start();
  await row(page, "many").click();
  await expect(row(page, "f0.txt")).toBeVisible();
  await page.keyboard.press("End");
  await expect(row(page, "f4999.txt")).toBeVisible();
  expect(await page.getByRole("treeitem").count()).toBeLessThan(100);
});
