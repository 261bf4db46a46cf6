import { rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { calculator, check, configure, expectOutcome, fix, outcome, state } from "./agent";
import { expect, expectAccessible } from "./harness";
import { repository } from "./repository";
import { say, shell, test } from "./ScriptedModel";

const view = (page: Page) => page.getByRole("region", { name: "Runs", exact: true });

const card = (page: Page, group: string, goal: string) =>
  view(page).getByRole("region", { name: group }).getByRole("article", { name: goal });

async function start(page: Page, goal: string): Promise<void> {
  await page.keyboard.press("Control+Shift+R");
  await expect(view(page).getByRole("textbox", { name: "Goal of a new run" })).toBeFocused();
  await page.keyboard.type(goal);
  await page.keyboard.press("Enter");
}

test("three runs work at once, two land, the third is sent back from its conflict, and all is committed", async ({
  app,
  page,
  model,
}) => {
  app.write({ "list.txt": "1\n2\n3\n4\n5\n" });
  const git = repository(app.dir);
  app.writeConfig({
    models: { current: "scripted", saved: [model.saved("scripted")] },
    agent: { approve: "all" },
    security: { rules: { askCommands: ["perl"] } },
    workspaces: { [app.dir]: { checks: ["test -s list.txt"], trusted: true } },
  });
  const held = { ...say("Done."), hold: "together" };
  await model.script([
    ...[shell("sed -i s/1/one/ list.txt"), held, shell("sed -i s/5/five/ list.txt"), held],
    ...[
      shell("perl -pi -e s/1/uno/ list.txt"),
      say("Done."),
      shell("printf 'one, uno\\n2\\n3\\n4\\nfive\\n' > list.txt"),
    ],
  ]);
  await app.start();
  for (const [index, goal] of ["top in English", "bottom in English"].entries()) {
    await start(page, goal);
    await expect.poll(async () => (await model.log()).requests.length).toBe(2 * index + 2);
  }
  await start(page, "top in Spanish");
  await expect(page.getByRole("button", { name: "1 run needs you" })).toBeVisible();
  await expect(view(page).getByRole("region", { name: "Working" }).getByRole("article")).toHaveCount(2);
  await expectAccessible(page);
  await card(page, "Needs you", "top in Spanish").getByRole("button", { name: "Allow once" }).click();
  await expect(card(page, "Ready to land", "top in Spanish")).toContainText("+1−1");
  await model.release("together");
  await expect(view(page)).toContainText("3 worktrees take");
  expect(app.read("list.txt")).toBe("1\n2\n3\n4\n5\n");

  for (const goal of ["top in English", "bottom in English"]) {
    await card(page, "Ready to land", goal).getByRole("button", { name: "Land", exact: true }).click();
    await expect(card(page, "Finished", goal)).toContainText("Landed");
  }
  await card(page, "Ready to land", "top in Spanish").getByRole("button", { name: "Land", exact: true }).click();
  await expect(card(page, "Needs you", "top in Spanish")).toContainText(
    "conflict with the workspace as it is now: list.txt",
  );
  expect(app.read("list.txt")).toBe("one\n2\n3\n4\nfive\n");
  await card(page, "Needs you", "top in Spanish").getByRole("button", { name: "Send back to merge" }).click();
  await expectOutcome(page, "Landed");
  expect(app.read("list.txt")).toBe("one, uno\n2\n3\n4\nfive\n");
  await expect(view(page)).not.toContainText("worktree");

  await outcome(page).getByRole("button", { name: "Undo" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Undo" }).click();
  await expectOutcome(page, "Undone");
  expect(app.read("list.txt")).toBe("one\n2\n3\n4\nfive\n");

  await page.getByRole("contentinfo").getByRole("button", { name: "main" }).click();
  await page.getByRole("button", { name: "Stage list.txt" }).click();
  await expect(page.getByRole("textbox", { name: "Commit message" })).toHaveValue(
    /^top in English; bottom in English\n/,
  );
  await page.getByRole("button", { name: "Commit", exact: true }).click();
  await expect(page.getByText("Everything is committed")).toBeVisible();
  expect(git("log", "-1", "--format=%b")).toContain("Verified by `test -s list.txt`");
  expect(git("show", "HEAD:list.txt")).toBe("one\n2\n3\n4\nfive\n");
});

test("a double click lands one run, which takes no second click meanwhile", async ({ app, page, model }) => {
  app.write({ "a.txt": "" });
  configure(app, model, "all", ["while test -e hold; do sleep 0.05; done"]);
  await model.script([shell("touch one"), say("Done."), shell("touch two"), say("Done.")]);
  await app.start();
  await page.keyboard.press("Control+Shift+R");
  await expect(view(page).getByRole("button", { name: "Choose a reviewer" })).toBeVisible();
  for (const goal of ["first", "second"]) {
    await start(page, goal);
    await expect(card(page, "Ready to land", goal)).toBeVisible();
  }
  const land = (goal: string) => card(page, "Ready to land", goal).getByRole("button", { name: "Land", exact: true });
  app.write({ hold: "" });
  await land("first").click();
  await expect(card(page, "Working", "first").getByRole("button", { name: "Landing" })).toBeDisabled();
  await land("second").dispatchEvent("click", { detail: 2 }); // it has slid under the pointer
  await expect(land("second")).toBeEnabled();
  rmSync(join(app.dir, "hold"));
  await expect(card(page, "Finished", "first")).toContainText("Landed");
  await expect(land("second")).toBeEnabled();
});

test("attempts stand side by side, and the person picks another than the best", async ({ app, page, model }) => {
  app.write(calculator);
  configure(app, model, "all", [check]);
  const wordy = shell("sed -i 's/a - b/b + a/' calc.py; echo '# the other way round' >> calc.py");
  await model.script([fix, wordy].map((step) => ({ ...step, hold: "both" })));
  await app.start();
  await page.getByRole("button", { name: "All runs" }).click();
  await view(page).getByRole("button", { name: "1 attempt" }).click();
  await page.getByRole("menuitem", { name: "2 attempts" }).click();
  await start(page, "fix it");
  await expect.poll(async () => (await model.log()).requests.length).toBe(2);
  await model.release("both");
  const attempts = card(page, "Ready to land", "fix it").getByRole("region");
  await expect(attempts.filter({ hasText: "Best" })).toContainText("+1−1");
  await expectAccessible(page);
  const other = attempts.filter({ hasText: "+2−1" });
  await other.getByRole("button", { name: "Worktree" }).click();
  await page.getByRole("menuitem", { name: "Browse its files…" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "calc.py", exact: true }).click();
  await expect(page.locator(".view-lines")).toContainText("the other way round");
  await page.keyboard.press("Control+Shift+R");
  await other.getByRole("button", { name: "Pick" }).click();
  await other.getByRole("button", { name: "Land", exact: true }).click();
  await card(page, "Finished", "fix it").getByRole("button", { name: "Discard the others" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Discard the others" }).click();
  await expect(card(page, "Finished", "fix it")).toContainText("Discarded");
  expect(app.read("calc.py")).toContain("b + a");
});

test("a loop is made from a run, fires by itself, and its work is landed", async ({ app, page, model }) => {
  app.write(calculator);
  configure(app, model, "all", [check]);
  await model.script([fix, say("Fixed."), fix, say("Fixed again.")]);
  await app.start();
  await state(page, "keep the tests green");
  await outcome(page).getByRole("button", { name: "Make it a loop" }).click();
  const dialog = page.getByRole("dialog", { name: "New loop" });
  await expect(dialog.getByRole("textbox", { name: "Checks" })).toHaveValue(check);
  await expect(dialog.getByRole("status")).toHaveText(/^Next: .*03:00 · .*03:00 · .*03:00$/);
  await dialog.getByRole("combobox", { name: "When" }).selectOption("When files change");
  await dialog.getByRole("textbox", { name: /^Files/ }).fill("*.py");
  await dialog.getByRole("switch", { name: "Only if a check fails" }).click();
  await expectAccessible(page);
  await dialog.getByRole("button", { name: "Save" }).click();
  const loop = page.getByRole("article", { name: "keep the tests green" });
  await loop.getByRole("button", { name: "Run now" }).click();
  await expect(loop).toContainText("The checks pass, so no model was asked.");

  app.write(calculator);
  utimesSync(join(app.dir, "calc.py"), 1e9, 1e9); // a loop waits until its files have been still for a while
  await expect(loop).toContainText("These files changed: calc.py.", { timeout: 20_000 });
  await loop.getByRole("button", { name: "Land", exact: true }).click();
  await expect(loop.getByRole("group").getByRole("button").last()).toHaveAccessibleName(/Landed/);
  await expectAccessible(page);
  expect(app.read("calc.py")).toContain("a + b");
});
