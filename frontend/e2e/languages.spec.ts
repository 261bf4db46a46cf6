import type { Page } from "@playwright/test";
import { expectOutcome } from "./agent";
import { expect, expectAccessible, runCommand } from "./harness";
import { call, test } from "./ScriptedModel";

const project = {
  "tsconfig.json": "{}",
  "price.ts": "/** What it costs. */\nexport function price(tax: number) {\nreturn 1+tax;\n}\n",
  "cart.ts": 'import { price } from "./price";\nexport const total = price("high");\n',
};

const lines = (page: Page) => page.locator(".view-lines").last();
const front = (page: Page) => page.getByRole("tablist", { name: "Open tabs" }).getByRole("tab", { selected: true });
const open = (page: Page, name: string) => page.getByRole("treeitem", { name, exact: true }).click();
const servers = (page: Page, state: string) => page.getByRole("button", { name: `Language servers: ${state}` });

test("the editor knows the code: problems, hover, completion, places, rename and format", async ({
  app,
  page,
  model,
}) => {
  app.write(project);
  app.writeConfig({
    models: { current: "scripted", saved: [model.saved("scripted")] },
    agent: { approve: "all" },
    workspaces: { [app.dir]: { trusted: true, checks: [] } },
  });
  await model.script([call("file_edit", { filePath: "cart.ts", oldText: '"high"', newText: "2" })]);
  await app.start();
  await open(page, "cart.ts");
  await expect(page.locator(".squiggly-error")).toHaveCount(1);
  await page.getByRole("button", { name: "Errors: 1, warnings: 0" }).click();
  await expect(page.getByRole("region", { name: "cart.ts" })).toContainText("not assignable");
  await expect(page.getByRole("button", { name: "not assignable" })).toBeFocused();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Ask to fix" }).click();
  await expectOutcome(page, "Done, not verified");
  expect(JSON.stringify((await model.log()).requests[0])).toContain("not assignable");
  await expect(page.getByText("No problems in the open files")).toBeVisible();
  await expect(page.locator(".squiggly-error")).toHaveCount(0);

  await lines(page).click();
  await page.keyboard.press("Control+End");
  await page.keyboard.type("total.toFi");
  await expect(page.locator(".suggest-widget")).toContainText("toFixed");
  await page.keyboard.press("Tab");
  await page.keyboard.type("(");
  await expect(page.locator(".parameter-hints-widget")).toContainText("fractionDigits");
  await page.keyboard.press("Escape");

  const use = lines(page).getByText("price", { exact: true }).first();
  await lines(page).hover({ position: { x: 90, y: 16 } });
  await expect(page.locator(".monaco-hover").first()).toContainText("What it costs.");
  await expect(use).toBeVisible();
  await page.keyboard.press("Control+Home");
  for (let column = 0; column < 10; column++) await page.keyboard.press("ArrowRight");
  await page.keyboard.press("F12");
  await expect(front(page)).toHaveText("price.ts");
  await expect(page.getByRole("contentinfo")).toContainText("Ln 2, Col 22");
  await page.keyboard.press(process.platform === "darwin" ? "Control+-" : "Alt+ArrowLeft");
  await expect(front(page)).toContainText("cart.ts");
  await expect(page.getByRole("contentinfo")).toContainText("Ln 1, Col 11");
  await page.keyboard.press("F12");
  await expect(front(page)).toHaveText("price.ts");
  await page.keyboard.press("Shift+F12");
  await expect(page.getByRole("option", { name: "export const total = price(2); cart.ts:2" })).toBeVisible();
  await page.keyboard.press("Escape");

  await page.keyboard.press("Shift+Alt+F");
  await expect(lines(page)).toContainText("1 + tax");
  await page.keyboard.press("F2");
  await page.keyboard.type("cost");
  await page.keyboard.press("Enter");
  await expect(page.getByText("Renamed in 2 files")).toBeVisible();
  expect(app.read("price.ts")).toBe(project["price.ts"]);
  await page.getByRole("button", { name: "Save all" }).click();
  await expect.poll(() => app.read("cart.ts")).toContain("total = cost(2)");

  await runCommand(page, "Go to Symbol in File");
  await expect(page.getByRole("option")).toHaveText(["costprice.ts:2"]);
  await page.keyboard.press("Escape");
  await runCommand(page, "Go to Symbol in Workspace");
  await page.getByPlaceholder("A symbol of the workspace").fill("tota");
  await page.getByRole("option", { name: "total cart.ts:2" }).click();
  await expect(front(page)).toHaveText("cart.ts");
});

test("a completion brings its import", async ({ app, page }) => {
  app.write({ ...project, "new.ts": "export {};\n" });
  app.writeConfig({ workspaces: { [app.dir]: { trusted: true } } });
  await app.start();
  await open(page, "new.ts");
  await expect(servers(page, "Ready")).toBeVisible();
  await lines(page).click();
  await page.keyboard.press("Control+End");
  await page.keyboard.type("tota");
  await expect(page.locator(".suggest-widget .focused")).toContainText("total");
  await page.keyboard.press("Tab");
  await expect(lines(page)).toContainText(/import.*total.*cart/);
});

test("the status bar says why a server is not there, and the settings name another", async ({ app, page }) => {
  app.write({ ...project, "a.odd": "odd", "odd.sh": "echo no licence >&2; exit 1" });
  await app.start();
  await open(page, "cart.ts");
  await servers(page, "Not trusted").click();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Trust…" }).click();
  await page.getByRole("switch", { name: /Trust/ }).click();
  await page.getByRole("tab", { name: "Languages" }).click();
  await page.getByRole("textbox", { name: "Another language" }).fill("odd");
  await page.keyboard.press("Enter");
  await page.getByRole("textbox", { name: "File extensions of odd" }).fill(".odd");
  await page.getByRole("textbox", { name: "Command for odd" }).fill("sh odd.sh");
  await page.keyboard.press("Enter");
  await expect
    .poll(() => app.readConfig().languages)
    .toEqual([{ name: "odd", command: ["sh", "odd.sh"], extensions: [".odd"] }]);
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await expect(servers(page, "Ready")).toBeVisible();

  await open(page, "a.odd");
  await servers(page, "Failed").click();
  await expect(page.getByRole("region", { name: "odd", exact: true })).toContainText("sh ended: no licence");
  await page.getByRole("region", { name: "odd", exact: true }).getByRole("button", { name: "Log" }).click();
  await expect(page.getByRole("textbox", { name: "Log" })).toHaveValue(/no licence/);
});
