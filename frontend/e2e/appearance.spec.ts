import { lines, open, row } from "./editing";
import { expect, expectAccessible, test } from "./harness";

test("the theme reaches the editor and the terminal, and follows the system", async ({ app, page }) => {
  app.write({ "a.go": 'package a\n\n// A comment.\nconst n, s = 1, "x"\n' });
  await app.start();
  await open(page, "a.go");
  const expectColours = async (editor: string, terminal: string) => {
    await expect(page.locator(".monaco-editor-background")).toHaveCSS("background-color", editor);
    await expect(page.locator(".xterm-rows")).toHaveCSS("color", terminal);
  };
  const dark = ["rgb(26, 27, 38)", "rgb(192, 202, 245)"] as const;
  await expectColours(...dark);
  await page.emulateMedia({ colorScheme: "light" });
  await page.keyboard.press("ControlOrMeta+,");
  await page.getByRole("combobox", { name: "Theme" }).selectOption("Follow the system");
  await page.getByRole("dialog").press("Escape");
  await expectColours("rgb(251, 251, 253)", "rgb(35, 40, 61)");
  await expectAccessible(page);
  await page.emulateMedia({ colorScheme: "dark" });
  await expectColours(...dark);
});

test("zoomed far in on a small screen, every page of the settings fits", async ({ app, page }) => {
  app.writeConfig({ window: { zoom: 200 } });
  await page.setViewportSize({ width: 1024, height: 700 });
  await app.start();
  await page.keyboard.press("ControlOrMeta+,");
  await expect(page.getByRole("combobox", { name: "Theme" })).toBeInViewport({ ratio: 1 });
  for (const tab of await page.getByRole("dialog").getByRole("tab").all()) {
    await tab.click();
    await expect.poll(() => page.getByRole("tabpanel").evaluate((one) => one.scrollWidth - one.clientWidth)).toBe(0);
  }
});

test("zoomed far out, no panel folds", async ({ app, page }) => {
  app.write({ "a.txt": "a" });
  app.writeConfig({ window: { zoom: 50 } });
  await app.start();
  await expect(row(page, "a.txt")).toBeInViewport({ ratio: 0.9 });
});

test("zoom scales the tree, the editor and the status bar alike, and is kept", async ({ app, page }) => {
  app.write({ "a.txt": "a", "b.txt": "" });
  await app.start();
  await open(page, "a.txt");
  const parts = [row(page, "b.txt"), lines(page).locator(".view-line"), page.getByRole("contentinfo")];
  const heights = () => Promise.all(parts.map(async (part) => (await part.boundingBox())?.height ?? 0));
  const usual = await heights();
  const factors = async () =>
    (await heights()).map((height, index) => Math.round((height / (usual[index] ?? 1)) * 5) / 5);
  for (let step = 0; step < 4; step++) await page.keyboard.press("ControlOrMeta+=");
  await expect.poll(factors).toEqual([1.4, 1.4, 1.4]);
  await app.restart();
  await expect.poll(factors).toEqual([1.4, 1.4, 1.4]);
  await page.keyboard.press("ControlOrMeta+0");
  await expect.poll(heights).toEqual(usual);
});
