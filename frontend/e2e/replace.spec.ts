import { append, lines, open } from "./editing";
import { expect, expectAccessible, test } from "./harness";

test("a replacement across files is previewed, can leave hits out, and is undone at once", async ({ app, page }) => {
  const before = { "a.txt": "get_a get_b\r\nget_c\r\n", "b.txt": "get_d\n" };
  app.write(before);
  await app.start();
  await open(page, "b.txt");
  await append(page, "get_e");
  await page.keyboard.press("ControlOrMeta+Shift+H");
  await page.getByRole("textbox", { name: "Search", exact: true }).fill("get_(\\w)");
  await page.getByRole("button", { name: "Use a regular expression" }).click();
  await page.getByRole("textbox", { name: "Replace with" }).fill("$1_of");
  await expect(page.locator(".result ins")).toHaveText(["a_of", "b_of", "c_of", "d_of"]);
  await expectAccessible(page);

  await page.getByRole("button", { name: "Replace All" }).click();
  await page.getByRole("button", { name: "Save and Search Again" }).click();
  await expect(page.getByText("5 results in 2 files")).toBeVisible();
  await page.locator(".result", { hasText: "b_of" }).press("Delete");
  await page.getByRole("button", { name: "Replace All" }).click();
  await expect(page.getByText("Replaced 4 in 2 files.")).toBeVisible();
  expect(app.read("a.txt")).toBe("a_of get_b\r\nc_of\r\n");
  await expect(lines(page)).toHaveText("d_ofe_of");

  await page.getByRole("button", { name: "Undo" }).click();
  await expect(lines(page)).toHaveText("get_dget_e");
  expect(app.read("a.txt")).toBe(before["a.txt"]);
});

test("a replacement is made from the keyboard, and each line keeps its end", async ({ app, page }) => {
  app.write({ "mac.txt": "a\rold\r", "mixed.txt": "old\r\nold\nold\r\n" });
  await app.start();
  await page.keyboard.press("ControlOrMeta+Shift+H");
  await expect(page.getByRole("textbox", { name: "Search", exact: true })).toBeFocused();
  await page.keyboard.type("old");
  await page.keyboard.press("Tab");
  await page.keyboard.type("new");
  await expect(page.locator(".result ins")).toHaveText(["new", "new", "new", "new"]);
  await page.keyboard.press("ArrowDown");
  await expect(page.locator(".result").first()).toBeFocused();
  await page.keyboard.press("ControlOrMeta+Alt+Enter");
  await expect(page.getByText("Replaced 4 in 2 files.")).toBeVisible();
  expect([app.read("mac.txt"), app.read("mixed.txt")]).toEqual(["a\rnew\r", "new\r\nnew\nnew\r\n"]);
});

test("a hit leads to its own text in a file with unsaved edits", async ({ app, page }) => {
  app.write({ "a.txt": "  return nil\nx\n  return nil\n" });
  await app.start();
  await open(page, "a.txt");
  await lines(page).click();
  await page.keyboard.press("ControlOrMeta+Home");
  await page.keyboard.insertText("one\ntwo\n");
  await page.keyboard.press("ControlOrMeta+Shift+F");
  await page.keyboard.insertText("nil");
  await page.getByTitle("a.txt:3").click();
  await expect(page.getByRole("contentinfo")).toContainText("Ln 5");
});
