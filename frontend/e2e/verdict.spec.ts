import { execFileSync } from "node:child_process";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { calculator, check, configure, expectOutcome, fix, outcome, state } from "./agent";
import { expect, expectAccessible } from "./harness";
import { out } from "./paths";
import { call, say, shell, test } from "./ScriptedModel";

const weaken = call("file_edit", { filePath: "test_calc.py", oldText: "3), 5)", newText: "3), -1)" });
const oldFailure =
  "import unittest\n\n\nclass Old(unittest.TestCase):\n    def test_printer(self):\n        self.fail('no printer')\n";

/** Passed, fixed, broken, missing and still failing. */
const expectScore = (page: Page, ...counts: number[]) =>
  expect(outcome(page).getByRole("definition")).toHaveText(counts.map(String));

const testRow = (page: Page, name: RegExp) =>
  outcome(page).getByRole("list", { name: "Tests" }).getByRole("button", { name });

test("the card says what was proved, and leads to a test's output and source", async ({ app, page, model }) => {
  app.write(calculator);
  configure(app, model, "all", [check]);
  await model.script([fix, say("Fixed."), shell("echo '# note' >> calc.py"), say("Noted."), say("Nothing to do.")]);
  await app.start();
  await state(page, "fix it");
  await expect(outcome(page)).toContainText("Fix proved");
  await expectScore(page, 1, 1, 0, 0, 0);
  await testRow(page, /^Fixed.*test_add/).click();
  await expect(outcome(page)).toContainText("-1 != 5");
  await expectAccessible(page);
  await testRow(page, /^Open the source/).click();
  await expect(page.locator(".view-lines")).toContainText("def test_add");

  await state(page, "add a note");
  await expect(outcome(page)).toContainText("Nothing broken");
  await outcome(page).getByRole("button", { name: "Undo" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Undo" }).click();
  await expectOutcome(page, "Undone");
  await expect(page.locator(".chat-header")).toContainText("Undone");
  await state(page, "anything else?");
  await expect(outcome(page)).toContainText("No change");
});

test("an undo on the command line shows in the open chat", async ({ app, page, model }) => {
  app.write(calculator);
  configure(app, model, "all", [check]);
  await model.script([fix, say("Fixed.")]);
  await app.start();
  await state(page, "fix it");
  await expect(outcome(page)).toContainText("Fix proved");
  execFileSync(join(out, "loopagent"), ["undo", "--last"], { cwd: app.dir, env: app.env });
  await expect(page.locator(".chat-header")).toContainText("Undone", { timeout: 20_000 });
});

test("a review shows the test's diff, and rejecting it sends the model back", async ({ app, page, model }) => {
  app.write(calculator);
  configure(app, model, "all", [check]);
  await model.script([weaken, say("Done."), say("It must be so."), fix]);
  await app.start();
  await state(page, "make it pass");
  await expectOutcome(page, "Needs review");
  await expect(testRow(page, /^Passes only as changed/)).toBeVisible();
  await expect(outcome(page).locator(".added")).toContainText("-1)");
  await expectAccessible(page);
  await outcome(page).getByRole("button", { name: "Reject and go on" }).click();
  await expect(outcome(page)).toContainText("Fix proved");
  expect(app.read("test_calc.py")).toBe(calculator["test_calc.py"]);
});

test("old failures, broken tests and missing ones are each counted and named", async ({ app, page, model }) => {
  app.write({ ...calculator, "test_old.py": oldFailure });
  configure(app, model, "all", [check]);
  await model.script([fix, say("Fixed."), say("The other is no part of this.")]);
  await app.start();
  await state(page, "fix add");
  await expectOutcome(page, "Needs review");
  await expectScore(page, 1, 1, 0, 0, 1);
  await outcome(page).getByRole("button", { name: "Accept with old failures" }).click();
  await expectOutcome(page, "Verified");
  await expect(outcome(page)).toContainText("Already failing before the run");

  await model.script([shell("rm test_old.py")]);
  await state(page, "tidy up");
  await expect(testRow(page, /^Missing.*test_printer/)).toBeVisible();
  await expectScore(page, 1, 0, 0, 1, 0);

  await model.script([call("file_edit", { filePath: "calc.py", oldText: "a + b", newText: "a * b" })]);
  await state(page, "multiply");
  await expectOutcome(page, "Failed");
  await expect(testRow(page, /^Broken.*test_add/)).toBeVisible();
  await expectAccessible(page);
});

test("a slow pass on the starting code can be skipped, and Ask mode changes nothing", async ({ app, page, model }) => {
  app.write(calculator);
  configure(app, model, "all", ["grep -q + calc.py || sleep 600"]);
  await model.script([fix, say("Fixed."), shell("touch made"), say("It adds.")]);
  await app.start();
  await state(page, "fix it");
  await page.getByRole("button", { name: "Skip" }).click();
  await expectOutcome(page, "Verified");
  await expect(outcome(page)).toContainText("you skipped that pass");
  await expect(outcome(page)).toContainText("exit code alone");

  await page.getByRole("button", { name: "Mode: Agent" }).click();
  await page.getByRole("menu").getByText("Ask: answers a question").click();
  await state(page, "what does add do?");
  await expectOutcome(page, "Done");
  await expect(page.getByRole("treeitem", { name: "made" })).toHaveCount(0);
  await expect(page.getByRole("log")).toContainText("denied");
});
