import { calculator, configure, expectOutcome, fix, state } from "./agent";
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

test("the chat keeps up with a fast run, until the person scrolls up", async ({ app, page, model }) => {
  const reads = (from: number) =>
    Array.from({ length: 80 }, (_, n) => ({
      text: `Note ${from + n}.`,
      ...call("file_read", { filePath: `${from + n}.txt` }),
    }));
  app.write(Object.fromEntries(Array.from({ length: 160 }, (_, n) => [`${n}.txt`, `note ${n}`])));
  configure(app, model);
  app.writeConfig({ ...app.readConfig(), agent: { maxSteps: 200 } });
  await model.script([...reads(0), { ...call("file_list"), hold: "half" }, ...reads(80)]);
  await app.start();
  await state(page, "read the notes");
  await expect(page.getByText("Note 79.")).toBeInViewport();

  await page.getByRole("log").hover();
  await page.mouse.wheel(0, -400);
  const toLatest = page.locator(".to-latest");
  await expect(toLatest).toBeVisible();
  await model.release("half");
  await expect(page.locator(".chat-header")).toContainText("Done");
  await expect(page.getByText("Note 69.")).toBeInViewport();
  await toLatest.click();
  await expectOutcome(page, "Done");
});
