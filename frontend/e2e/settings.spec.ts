import { join } from "node:path";
import { configure, expectOutcome, input, state } from "./agent";
import { expect, expectAccessible, runCommand } from "./harness";
import { shell, test } from "./ScriptedModel";
import { openSettings } from "./settingsPage";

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
  await expect(page.getByRole("alert")).toContainText(
    "“Runs summarised at a time” must be less than “Runs kept in full”",
  );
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

test("every view follows an edit of config.json, and an open form does not take it back", async ({
  app,
  page,
  model,
}) => {
  const path = join(app.home, "config.json");
  app.write({ [path]: '{"agent": ' });
  await app.start();
  const status = page.getByRole("contentinfo");
  app.writeConfig({ models: { current: "one", saved: [model.saved("one"), model.saved("two")] } });
  await expect(status).toContainText("one");
  await expect(input(page)).toBeVisible();

  const models = await openSettings(page, "Models");
  await models.getByRole("listitem", { name: "two" }).getByRole("button", { name: /^Edit/ }).click();
  const form = page.getByRole("dialog").last();
  await form.getByLabel("Base URL").fill(`${model.url}/typed`);
  app.writeConfig({
    models: { current: "two", saved: [model.saved("one"), model.saved("two", { model: "by-hand" })] },
    security: { sandbox: false },
  });
  await expect(form.getByLabel("Model", { exact: true })).toHaveValue("by-hand");
  await page.mouse.click(3, 3);
  await expectAccessible(page);
  await form.getByRole("button", { name: "Save" }).click();
  await expect
    .poll(() => app.readConfig().models?.saved)
    .toMatchObject([{}, { model: "by-hand", baseUrl: `${model.url}/typed` }]);
  await expect(page.locator(".status-bar")).toContainText(/two.*(Sandbox off|No sandbox)/);
});

test("what is typed into a setting is kept when its field is left", async ({ app, page }) => {
  await app.start();
  await openSettings(page, "Security");
  await page.getByRole("textbox", { name: "Deny commands" }).fill("deploy");
  await page.getByRole("tab", { name: "General" }).click();
  await expect.poll(() => JSON.stringify(app.readConfig())).toContain('"denyCommands":["deploy"]');
  await page.getByLabel("Step budget").fill("41");
  await page.keyboard.press("Escape");
  await expect.poll(() => app.readConfig().agent).toMatchObject({ maxSteps: 41 });
});

test("a shortcut may be written by hand, and taking Ctrl+C asks first", async ({ app, page }) => {
  app.writeConfig({ window: { shortcuts: { "view.explorer": "ctrl+alt+K", "view.chat": "ctlr+J" } } });
  await app.start();
  await page.keyboard.press("Control+Alt+K");
  await expect(page.getByRole("button", { name: "Show Explorer" })).toBeVisible();
  await runCommand(page, "Open Keyboard Shortcuts");
  await expect(page.getByText("“ctlr+J” in config.json cannot be a shortcut")).toBeVisible();
  await page.getByRole("button", { name: "Change the shortcut of View: Toggle Explorer" }).click();
  await page.keyboard.press("ControlOrMeta+C");
  await expect(page.getByRole("dialog", { name: "Take these keys from text editing?" })).toBeVisible();
  await expectAccessible(page);
});

test("a command that times out is notified, and the history outlasts a restart", async ({ app, page, model }) => {
  configure(app, model);
  await model.script([shell("sleep 60", { timeoutSeconds: 0.2 })]);
  await app.start();
  await state(page, "Wait");
  await expectOutcome(page, "Done");
  const bell = page.getByRole("button", { name: "Notifications" });
  await expect(bell).toHaveText("2");
  await app.restart();
  await expect(bell).toHaveText("2");
  await bell.click();
  await expect(page.getByRole("dialog")).toContainText("Timed out");
  await expect(bell).toHaveText("");
  await expectAccessible(page);
});

test("a change of language offers the reload that the editor's Find bar needs", async ({ app, page }) => {
  app.write({ "a.txt": "text" });
  await app.start();
  await page.getByRole("treeitem", { name: "a.txt" }).click();
  await expect(page.locator(".view-lines")).toContainText("text");
  await (await openSettings(page, "General")).getByLabel("Language").selectOption("zh-CN");
  await Promise.all([page.waitForEvent("load"), page.getByRole("button", { name: "重新加载" }).click()]);
  await page.locator(".view-lines").click();
  await page.keyboard.press("ControlOrMeta+F");
  await expect(page.locator(".find-widget").getByPlaceholder("查找")).toBeVisible();
});
