import { configure, expectOutcome, state } from "./agent";
import { expect, expectAccessible } from "./harness";
import { say, shell, test } from "./ScriptedModel";

test("in replies and in output, the paths of files that exist are links", async ({ app, page, model }) => {
  app.write({ "src/a.py": "pass\n".repeat(9), "my notes.md": "", "fail.py": "\n\nraise SystemError\n" });
  configure(app, model);
  await model.script([
    shell("python3 fail.py"),
    say(
      "See src/a.py:4:3, `my notes.md`, [this](src/a.py#L8) and [the folder](src), not gone.py:1 or [that](gone.py).",
    ),
  ]);
  await app.start();
  await state(page, "Look");
  await expectOutcome(page, "Done");
  const links = page.locator(".reply").getByRole("link");
  const status = page.getByRole("contentinfo");
  await expect(links).toHaveText(["src/a.py:4:3", "my notes.md", "this", "the folder"]);
  await links.first().press("Enter");
  await expect(status).toContainText("Ln 4, Col 3");
  await links.nth(2).click();
  await expect(status).toContainText("Ln 8");
  await page.getByRole("button", { name: /python3 fail\.py/ }).click();
  await page.getByRole("link", { name: /fail\.py", line 3/ }).click();
  await expect(status).toContainText("Ln 3");
  await expectAccessible(page);
});
