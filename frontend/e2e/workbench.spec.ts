import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import type { Locator } from "@playwright/test";
import { expect, expectAccessible, runCommand, test } from "./harness";

const width = async (locator: Locator) => Math.round((await locator.boundingBox())?.width ?? 0);

test("panels drag and fold, and come back with the tabs after a restart", async ({ app, page }) => {
  app.write({ "a.txt": "first", "src/b.txt": "second" });
  await app.start();
  const [explorer, chat] = [page.locator("#explorer"), page.locator("#chat")];
  expect([await width(explorer), await width(chat)]).toEqual([280, 360]);
  await expectAccessible(page);

  await page.mouse.move(280, 700);
  await page.mouse.down();
  await page.mouse.move(340, 700, { steps: 4 });
  await page.mouse.up();
  await page.getByRole("button", { name: "Hide Chat" }).click();
  await expect.poll(() => width(chat)).toBe(0);
  await page.getByRole("button", { name: "Minimise the terminal" }).click();
  for (const name of ["a.txt", "src", "b.txt"]) await page.getByRole("treeitem", { name }).click();
  await expect(page.getByText("second")).toBeVisible();

  await app.restart([]);
  await expect(page.getByRole("tablist", { name: "Open tabs" }).getByRole("tab")).toHaveText(["a.txt", "b.txt"]);
  await expect(page.getByText("second")).toBeVisible();
  await expect(page.getByRole("button", { name: "Restore the terminal" })).toBeVisible();
  expect([await width(explorer), await width(chat)]).toEqual([340, 0]);
  await page.getByRole("button", { name: "Show Chat" }).click();
  await expect.poll(() => width(chat)).toBe(360);
});

test("the welcome screen lists recent workspaces, and says when one is gone", async ({ app, page }) => {
  app.write({ "a.txt": "" });
  await app.start();
  await runCommand(page, "Close Folder");
  await expect(page.getByRole("heading", { name: "Recent workspaces" })).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("button", { name: "~/project" }).click();
  await expect(page.getByRole("treeitem", { name: "a.txt" })).toBeVisible();

  await app.stop();
  rmSync(app.dir, { recursive: true });
  await app.start([]);
  await expect(page.getByRole("alert")).toContainText("does not exist");
  await page.getByRole("button", { name: "Remove project from the list" }).click();
  await expect(page.getByText("Folders that you open are listed here.")).toBeVisible();
});

test("quick open goes to a line, and the status bar follows the cursor and the branch", async ({ app, page }) => {
  app.write({ "pkg/order_total.py": "a = 1\nb = 2\nc = 3\n", "other.txt": "" });
  execFileSync("git", ["init", "-qb", "trunk"], { cwd: app.dir });
  await app.start();
  await page.keyboard.press("ControlOrMeta+P");
  await page.keyboard.type("ordtot:3:2");
  await expect(page.getByRole("option")).toHaveText(["order_total.pypkg"]);
  await expectAccessible(page);
  await page.keyboard.press("Enter");
  const status = page.getByRole("contentinfo");
  for (const text of ["project", "trunk", "Ln 3, Col 2", "UTF-8", /Node \d+/, /Python \d/])
    await expect(status).toContainText(text);
  execFileSync("git", ["checkout", "-qb", "feature/x"], { cwd: app.dir });
  await expect(status).toContainText("feature/x");
});

test("Enter that confirms an input method's candidate does nothing else", async ({ app, page }) => {
  await app.start();
  await page.keyboard.press("ControlOrMeta+N");
  const name = page.getByRole("textbox", { name: "Name" });
  await name.fill("订单");
  await name.dispatchEvent("keydown", { key: "Enter", keyCode: 229, bubbles: true });
  await page.keyboard.type(".md");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("treeitem")).toHaveText(["订单.md"]);
});

test("a notification is kept in the history, which can be cleared", async ({ app, page }) => {
  await app.start();
  await page.keyboard.press("ControlOrMeta+,");
  await page.getByRole("tab", { name: "Notifications" }).click();
  await page.getByRole("button", { name: "Send a test" }).click();
  await page.getByRole("switch", { name: "A run fails" }).click();
  await page.getByRole("switch", { name: "Do not disturb" }).click();
  await expect
    .poll(() => app.readConfig().window?.notifications)
    .toMatchObject({ doNotDisturb: true, failed: false, finished: true });
  await expectAccessible(page);
  await page.getByRole("button", { name: "Close settings" }).click();
  await page.getByRole("button", { name: "Notifications" }).click();
  await expect(page.getByText("This is how a notification looks.")).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Clear all" }).click();
  await expect(page.getByText("No notifications")).toBeVisible();
});
