import { calculator, check, expectOutcome, fix, outcome, state } from "./agent";
import { expect, expectAccessible } from "./harness";
import { call, say, test } from "./ScriptedModel";

test("a sub-agent's card opens to its steps, and findings wait on their lines", async ({ app, page, model }) => {
  app.write(calculator);
  app.writeConfig({
    models: { current: "scripted", saved: [model.saved("scripted"), model.saved("critic")] },
    agent: { approve: "all" },
    workspaces: { [app.dir]: { checks: [check] } },
  });
  await model.script([
    call("delegate", { task: "Where is the sum made?" }),
    call("file_read", { filePath: "test_calc.py" }),
    say("In calc.py, line 2."),
    fix,
    say("Fixed."),
    call("review_report", { findings: [{ file: "calc.py", line: 2, problem: "Strings are <b>joined</b>." }] }),
    say("That is wanted."),
  ]);
  await app.start();
  await page.getByRole("button", { name: "Choose a reviewer" }).click();
  await page.getByText("Reviewer: critic").click();
  await state(page, "fix it");
  await expectOutcome(page, "Needs review");
  await page.getByRole("button", { name: "Sub-agent Where is the sum made?" }).click();
  await expect(page.getByRole("button", { name: "Read test_calc.py" })).toBeVisible();
  await expect(page.getByText("In calc.py, line 2.")).toBeVisible();
  await expectAccessible(page);

  await outcome(page).getByRole("button", { name: "calc.py:2" }).click();
  await expect(page.locator(".line-note")).toHaveText("Strings are <b>joined</b>.");
  const accept = outcome(page).getByRole("button", { name: "Accept as it is" });
  await outcome(page).getByRole("button", { name: "Undo" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Undo" }).click();
  await expectOutcome(page, "Undone");
  await expect(accept).toBeHidden();
  await outcome(page).getByRole("button", { name: "Redo" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Redo" }).click();
  await accept.click();
  await expectOutcome(page, "Verified");
  await expect(outcome(page)).toContainText("despite the reviewer's findings");
});
