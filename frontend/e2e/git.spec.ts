import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { calculator, check, configure, fix, state } from "./agent";
import { expect, expectAccessible } from "./harness";
import { repository } from "./repository";
import { say, test } from "./ScriptedModel";

test("the draft follows a run's end and a later edit, which leave the status as it is", async ({
  app,
  page,
  model,
}) => {
  app.write(calculator);
  repository(app.dir);
  app.writeConfig({
    models: { current: "scripted", saved: [model.saved("scripted")] },
    agent: { approve: "all" },
    workspaces: { [app.dir]: { checks: ["grep -q 'a + b' calc.py"], trusted: true } },
  });
  await model.script([fix, { ...say("Fixed."), hold: "seen" }]);
  await app.start();
  await page.getByRole("tab", { name: "Git" }).click();
  await state(page, "fix it");
  await expect(page.getByRole("button", { name: "calc.py, changed" })).toBeVisible();
  await model.release("seen");
  const message = page.getByRole("textbox", { name: "Commit message" });
  await expect(message).toHaveValue(/^fix it\n\nVerified/);
  app.write({ "calc.py": "mine\n" });
  await page.evaluate(() => dispatchEvent(new Event("focus"))); // as on coming back from another editor
  await expect(message).toHaveValue(/what the checks saw: calc.py/);
});

test("a change is trusted, refused by a hook, committed on a new branch and pushed", async ({ app, page }) => {
  app.write({ "src/a.txt": "one\n" });
  const git = repository(app.dir);
  const [remote, hook] = [join(app.dir, "../remote.git"), join(app.dir, ".git/hooks/pre-commit")];
  git("init", "-q", "--bare", remote);
  git("remote", "add", "origin", remote);
  writeFileSync(hook, "#!/bin/sh\necho '<b>too</b> untidy'; exit 1\n", { mode: 0o755 });
  app.write({ "src/a.txt": "two\n" });
  await app.start();
  await expect(page.getByRole("treeitem", { name: "src" })).toHaveAttribute("title", /uncommitted/);
  await page.getByRole("tab", { name: "Git" }).click();
  const view = page.getByRole("region", { name: "Git" });
  await view.getByRole("button", { name: "src/a.txt, changed" }).click();
  await expect(page.locator(".modified .view-lines").last()).toContainText("two");
  await view.getByRole("button", { name: "Trust this folder" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Trust this folder" }).click();
  await view.getByRole("button", { name: "New branch" }).click();
  await page.getByRole("textbox", { name: "Name" }).fill("fix/two");
  await page.keyboard.press("Enter");
  await view.getByRole("textbox").fill("Say two");
  await view.getByRole("button", { name: "Stage all and commit" }).click();
  await expect(view.getByRole("alert")).toContainText("<b>too</b> untidy");
  await expect(view.getByRole("textbox")).toHaveValue("Say two");
  await expectAccessible(page);
  rmSync(hook);
  await view.getByRole("button", { name: "Commit", exact: true }).click();
  await view.getByRole("button", { name: "Push" }).click();
  await expect(page.getByText("Pushed", { exact: true })).toBeVisible();
  expect(git("-C", remote, "log", "-1", "--format=%s", "fix/two")).toBe("Say two\n");
  git("commit", "--allow-empty", "-qm", "from a terminal");
  await expect(view.getByRole("img", { name: "1 ahead of origin/fix/two" })).toBeVisible();
});

test("the margin follows typing and a commit, in a file with CRLF that is not UTF-8", async ({ app, page }) => {
  const save = (text: string) => writeFileSync(join(app.dir, "a.txt"), text.replaceAll("\n", "\r\n"), "latin1");
  save("café crème\n2\n3\n4\n5\n");
  const git = repository(app.dir);
  save("café crème\ntwo\n3\n5\n");
  await app.start();
  const file = page.getByRole("treeitem", { name: "a.txt" });
  await file.dblclick();
  const marks = page.locator(".margin-mark");
  await expect(marks).toHaveClass([/changed/, /deleted/]);
  await expect(file).toHaveText("a.txtM");
  await page.locator(".view-lines").click();
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.type("6");
  await expect(marks).toHaveClass([/changed/, /deleted/, /added/]);
  git("commit", "-qam", "all but the typing");
  await expect(marks).toHaveClass([/added/]);
  await expect(file).toHaveText("a.txt");
});

test("a run is landed and committed from its menu", async ({ app, page, model }) => {
  app.write(calculator);
  const git = repository(app.dir);
  configure(app, model, "all", [check]);
  await model.script([fix, say("Fixed.")]);
  await app.start();
  await page.getByRole("button", { name: "All runs" }).click();
  await page.getByRole("textbox", { name: "Goal of a new run" }).fill("Mend the sum");
  await page.keyboard.press("Enter");
  await page.getByRole("region", { name: "Ready to land" }).getByRole("button", { name: "Worktree" }).click();
  await page.getByRole("menuitem", { name: "Land and commit" }).click();
  await expect(page.getByText(/Committed \w+: Mend the sum/)).toContainText("not trusted");
  expect(git("show", "--format=%s", "--name-only")).toBe("Mend the sum\n\ncalc.py\n");
});
