import { renameSync, rmSync } from "node:fs";
import { append, lines, open, row, tabs } from "./editing";
import { expect, expectAccessible, runCommand, test } from "./harness";

const gbkWord = "\xc4\xbf\xc2\xbc"; // 目录, which is also valid UTF-8

test("a file is reopened and saved in a chosen encoding, and keeps it over a restart and a deletion", async ({
  app,
  page,
}) => {
  app.write({ "a.txt": Buffer.from(`${gbkWord}\r\n`, "latin1") });
  await app.start();
  await open(page, "a.txt");
  const choose = async (status: string, ...options: string[]) => {
    await page.getByRole("contentinfo").getByRole("button", { name: status, exact: true }).click();
    for (const name of options) await page.getByRole("option", { name }).first().click();
  };
  await choose("UTF-8", "Reopen with Encoding", "GBK");
  await expect(lines(page)).toContainText("目录");
  await expect(async () => {
    await app.restart();
    await expect(lines(page)).toContainText("目录", { timeout: 5000 });
  }).toPass();

  rmSync(app.path("a.txt"));
  await page.getByRole("button", { name: "Save", exact: true }).click();
  await expect.poll(() => app.read("a.txt", "latin1")).toBe(`${gbkWord}\r\n`);
  await choose("GBK", "Save with Encoding", "UTF-8 with BOM");
  await expect.poll(() => app.read("a.txt")).toBe("\ufeff目录\r\n");
  await choose("CRLF", "LF");
  await expect.poll(() => app.read("a.txt")).toBe("\ufeff目录\n");
});

test("a tab hears of a move far above it, and Save All goes on past a conflict", async ({ app, page }) => {
  app.write({ "app/x/y/a.txt": "a", "b.txt": "b", "c.txt": "c" });
  await app.start();
  for (const name of ["b.txt", "c.txt"]) {
    await open(page, name);
    await expect(lines(page)).toHaveText(name.charAt(0));
    await append(page, "!");
  }
  app.write({ "b.txt": "theirs" });
  await page.keyboard.press("ControlOrMeta+Alt+S");
  await expect(page.getByText("b.txt was not saved")).toBeVisible();
  await expect.poll(() => app.read("c.txt")).toBe("c!");

  await page.keyboard.press("ControlOrMeta+P");
  await page.locator(".palette input").fill(`${app.path("app/x/y/a.txt")}：1`);
  await page.getByRole("option", { name: "a.txt" }).click();
  await expect(row(page, "a.txt")).toBeVisible();
  renameSync(app.path("app"), app.path("old"));
  await expect(page.getByText("This file was deleted on disk")).toBeVisible();
  await expect(page.getByRole("treeitem")).toHaveText(["old", "b.txt", "c.txt"]);

  await page.keyboard.press("ControlOrMeta+N");
  await page.getByRole("textbox", { name: "Name" }).fill("new.txt");
  await page.locator(".xterm-screen").click();
  await expect(tabs(page).last()).toHaveText("new.txt");
  await expect(lines(page)).toHaveText("");
  await expect(page.locator(".xterm-helper-textarea")).toBeFocused();
});

test("unsaved text whose name another file takes gets a name of its own", async ({ app, page }) => {
  app.write({ "a.txt": "a", "b.txt": "b" });
  await app.start();
  for (const name of ["a.txt", "b.txt"]) {
    await open(page, name);
    await expect(lines(page)).toHaveText(name.charAt(0));
    await append(page, "!");
  }
  rmSync(app.path("a.txt"));
  await expect(row(page, "a.txt")).toBeHidden();
  await open(page, "b.txt");
  await page.keyboard.press("F2");
  await page.getByRole("textbox", { name: "Name" }).fill("a.txt");
  await page.keyboard.press("Enter");
  await expect(tabs(page)).toHaveText(["a (unsaved).txtUnsaved", "a.txtUnsaved"]);
  await page.keyboard.press("ControlOrMeta+Alt+S");
  await expect.poll(() => [app.read("a (unsaved).txt"), app.read("a.txt")]).toEqual(["a!", "b!"]);
});

test("a move asks about each name that is taken, and Rename finds a row that is folded away", async ({ app, page }) => {
  app.write({ a: "1", b: "2", c: "3", d: "4", "to/b": "old", "to/c": "old", "to/d": "old" });
  await app.start();
  await open(page, "a");
  await row(page, "d").click({ modifiers: ["Shift"] });
  await page.keyboard.press("ControlOrMeta+X");
  await open(page, "to");
  await page.keyboard.press("ControlOrMeta+V");
  for (const [name, answer] of Object.entries({ b: "Skip", c: "Replace", d: "Keep Both" }))
    await page
      .getByRole("dialog", { name: `“${name}” is already there` })
      .getByRole("button", { name: answer })
      .click();
  const texts = () => ["to/a", "b", "to/b", "to/c", "to/d", "to/d copy"].map((name) => app.read(name));
  await expect.poll(texts).toEqual(["1", "2", "old", "3", "old", "4"]);

  await expect(row(page, "d copy")).toHaveAttribute("aria-selected", "true");
  await runCommand(page, "Explorer: Collapse All");
  await page.keyboard.press("ControlOrMeta+Shift+E");
  await page.keyboard.press("F2");
  await expect(page.getByRole("textbox", { name: "Name" })).toHaveValue("d copy");
});

test("two editors stand side by side, and come back with their cursors", async ({ app, page }) => {
  app.write({ "long.txt": Array.from({ length: 500 }, (_, n) => `line ${n + 1}`).join("\n"), "b.txt": "b" });
  await app.start();
  const left = page.getByRole("region", { name: "Left editor" });
  const right = page.getByRole("region", { name: "Right editor" });
  await open(page, "long.txt");
  await append(page, "\n\n\n\n");
  for (let up = 0; up < 4; up++) await page.keyboard.press("ArrowUp");
  await page.keyboard.press("End");
  await page.keyboard.insertText(" end");
  await page.keyboard.press("ControlOrMeta+\\");
  await expect(right.getByRole("textbox")).toBeFocused();
  await page.keyboard.insertText("!");
  await expect(left).toContainText("line 500 end!");
  await open(page, "b.txt");
  await expect(right.locator(".view-lines")).toHaveText("b");
  await expectAccessible(page);

  await page.keyboard.press("ControlOrMeta+2");
  await expect(left.getByRole("textbox")).toBeFocused();
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("ControlOrMeta+S");
  await expect.poll(() => app.read("long.txt")).toContain("end!");
  await page.keyboard.press("ControlOrMeta+Q");
  await expect.poll(() => app.running).toBe(false);
  await app.start();
  await expect(left).toContainText("line 500 end!");
  await expect(right.locator(".view-lines")).toHaveText("b");
  await expect(page.getByRole("contentinfo")).toContainText("Ln 499");

  await right.locator(".view-lines").click();
  await page.keyboard.press("ControlOrMeta+W");
  await expect(right).toBeHidden();
  await expect(lines(page)).toContainText("line 500 end!");
});

test("two editors stack where there is no room, and the keys stay with the one in use", async ({ app, page }) => {
  app.write({ "a.txt": "a", "b.md": "b" });
  await page.setViewportSize({ width: 1024, height: 700 });
  await app.start();
  const left = page.getByRole("region", { name: "Left editor" });
  const right = page.getByRole("region", { name: "Right editor" });
  await open(page, "a.txt");
  await lines(page).click();
  await page.keyboard.press("ControlOrMeta+\\");
  await open(page, "b.md");
  await expect.poll(async () => (await left.boundingBox())?.x === (await right.boundingBox())?.x).toBe(true);
  await right.getByText("b", { exact: true }).click();
  for (const _ of ["split", "preview"]) await page.keyboard.press("ControlOrMeta+Shift+V");
  for (const side of [left, right]) {
    await page.keyboard.press("ControlOrMeta+2");
    await expect(side.locator(":focus")).toHaveCount(1);
  }
  await page.keyboard.press("ControlOrMeta+W");
  await expect(page.getByRole("textbox", { name: "a.txt" })).toBeFocused();
});

test("a file that is opened by name from a field takes the keys", async ({ app, page }) => {
  app.write({ "a.txt": "a" });
  await app.start();
  await page.keyboard.press("ControlOrMeta+Shift+F");
  await expect(page.getByRole("textbox", { name: "Search", exact: true })).toBeFocused();
  await page.keyboard.press("ControlOrMeta+P");
  await page.getByRole("option", { name: "a.txt" }).click();
  await expect(page.getByRole("textbox", { name: "a.txt" })).toBeFocused();
});
