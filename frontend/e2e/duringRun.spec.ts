import { calculator, configure, fix, state } from "./agent";
import { expect, runCommand } from "./harness";
import { call, test } from "./ScriptedModel";

test("the agent's edits are marked and reload, and leaving during a run asks first", async ({ app, page, model }) => {
  app.write(calculator);
  configure(app, model);
  await app.start();
  const file = page.getByRole("treeitem", { name: "calc.py", exact: true });
  await file.click();
  await model.script([
    call("file_read", { filePath: "calc.py" }),
    fix,
    { text: "Still at it.", hold: "never", holdAfter: 1 },
  ]);
  await state(page, "fix add");
  await expect(file).toHaveAttribute("title", /Changed by the agent/);
  await expect(page.locator(".view-lines")).toContainText("a + b");

  await runCommand(page, "Close Folder");
  await expect(page.getByText("a run is active in this folder")).toBeVisible();
  await page.keyboard.press("ControlOrMeta+Q");
  await page.getByRole("dialog").getByRole("button", { name: "Cancel" }).click();
  await page.keyboard.press("ControlOrMeta+Q");
  await page.getByRole("button", { name: "Stop and Quit" }).click();
  await expect.poll(() => app.running).toBe(false);
});
