import { join } from "node:path";
import { expect, expectAccessible, runCommand, test } from "./harness";

test("general settings are saved, bad values are refused, and the language changes at once", async ({ app, page }) => {
  await app.start();
  await page.getByRole("button", { name: "Settings", exact: true }).last().click();
  await page.getByRole("dialog").getByLabel("Approval mode").selectOption("edits");
  await page.getByLabel("Step budget").fill("40");
  await page.keyboard.press("Enter");
  await expect.poll(() => app.readConfig().agent).toMatchObject({ approve: "edits", maxSteps: 40 });
  await expectAccessible(page);

  await page.getByLabel("Runs summarised at a time").fill("50");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("must be less than maxRounds");
  await expect(page.getByLabel("Runs summarised at a time")).toHaveValue("6");

  await page.getByLabel("Language").selectOption("zh-CN");
  await expect(page.getByRole("heading", { name: "通用" })).toBeVisible();
  await expect(page.locator("html")).toHaveAttribute("lang", "zh-CN");
  await page.keyboard.press("Escape");
  await expect(page.locator(".xterm-rows")).toContainText("project $");
});

test("a damaged config.json is reported and never overwritten", async ({ app, page }) => {
  const path = join(app.home, "config.json");
  app.write({ [path]: '{"agent": ' });
  await app.start();
  await page.getByRole("button", { name: "Details" }).click();
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("It was left as it is");
  await page.getByRole("switch", { name: "Wrap long lines" }).click();
  await expect(page.locator(".toast").last()).toContainText("not JSON");
  expect(app.read(path)).toBe('{"agent": ');

  app.write({ [path]: '{"window": {"fontSize": 15}}' });
  await expect(page.getByLabel("Font size")).toHaveValue("15");
  await expect(page.getByRole("dialog").getByRole("alert")).toHaveCount(0);
});

test("a shortcut can be rebound, shows its conflicts, and can be reset", async ({ app, page }) => {
  await app.start();
  await runCommand(page, "Open Keyboard Shortcuts");
  const change = page.getByRole("button", { name: "Change the shortcut of View: Toggle Explorer" });
  await change.click();
  await page.keyboard.press("ControlOrMeta+P");
  await expect(page.getByText("Same keys as Go to File…")).toBeVisible();
  await expectAccessible(page);
  await change.click();
  await page.keyboard.press("F7");
  await expect(page.getByText("Same keys as")).toHaveCount(0);
  await page.keyboard.press("Escape");
  await page.keyboard.press("F7");
  await expect(page.getByRole("button", { name: "Show Explorer" })).toBeVisible();

  await runCommand(page, "Open Keyboard Shortcuts");
  await page.getByRole("button", { name: "Reset all" }).click();
  await page.getByRole("dialog", { name: "Reset every shortcut?" }).getByRole("button", { name: "Reset all" }).click();
  await expect(change).toContainText("B");
  expect(app.readConfig().window?.shortcuts).toBeUndefined();
});
