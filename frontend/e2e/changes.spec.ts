import { calculator, check, configure, expectOutcome, outcome, state } from "./agent";
import { expect, expectAccessible } from "./harness";
import { call, shell, test } from "./ScriptedModel";

test("a weakened test leaves the run for review, stands apart, and can be accepted", async ({ app, page, model }) => {
  app.write(calculator);
  configure(app, model, "all", [check]);
  await model.script([call("file_edit", { filePath: "test_calc.py", oldText: "3), 5)", newText: "3), -1)" })]);
  await app.start();
  await state(page, "make it pass");
  await expectOutcome(page, "Needs review");
  await outcome(page).getByRole("button", { name: "Review changes" }).click();
  await expect(page.getByRole("region", { name: "Tests and their configuration" })).toContainText("test_calc.py");
  await expect(page.locator(".changes .modified .view-lines:not(.line-delete)").first()).toContainText("-1)");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Accept", exact: true }).click();
  await expectOutcome(page, "Verified");
});

test("undo previews, keeps the person's later work, goes back to a step, and is redone", async ({
  app,
  page,
  model,
}) => {
  app.write({ "a.txt": "a0", "b.txt": "b0" });
  configure(app, model);
  await model.script([shell("printf a1 > a.txt; printf b1 > b.txt"), shell("printf a2 > a.txt; touch new.txt")]);
  await app.start();
  await state(page, "change things");
  await expectOutcome(page, "Done, not verified");
  const files = () => ["a.txt", "b.txt", "new.txt"].map((name) => app.read(name));
  const dialog = page.getByRole("dialog");
  app.write({ "b.txt": "mine" });

  await outcome(page).getByRole("button", { name: "Undo" }).click();
  await expect(dialog).toContainText(/put back:a.txt.*removed:new.txt.*changed them too:b.txt/);
  expect(files()).toEqual(["a2", "mine", ""]);
  await dialog.getByRole("button", { name: "Undo" }).click();
  await expect.poll(files).toEqual(["a0", "mine", undefined]);

  await outcome(page).getByRole("button", { name: "Redo" }).click();
  await dialog.getByRole("button", { name: "Redo" }).click();
  await expect.poll(files).toEqual(["a2", "mine", ""]);

  await page.getByRole("button", { name: /^Run printf a2/ }).click();
  await page.getByRole("button", { name: "Go back to before this step" }).click();
  await dialog.getByRole("button", { name: "Undo" }).click();
  await expect.poll(files).toEqual(["a1", "mine", undefined]);
});

test("changes are kept or reverted by hunk, by file and all at once", async ({ app, page, model }) => {
  const lines = (first: string, middle: string, last: string) =>
    [first, ..."abcdefgh", middle, ..."ijklmnop", last, ""].join("\r\n");
  app.write({ "long.txt": lines("one", "two", "three"), "other.txt": "old" });
  configure(app, model);
  await model.script([
    call("file_read", { filePath: "long.txt" }),
    call("file_write", { filePath: "long.txt", content: lines("ONE", "TWO", "THREE").replaceAll("\r", "") }),
    shell("printf new > other.txt; touch x.txt y.txt"),
  ]);
  await app.start();
  await state(page, "shout");
  await outcome(page).getByRole("button", { name: "long.txt" }).click();
  const hunks = page.locator(".hunk-bar");
  await expect(hunks).toContainText("Change 1 of 3");
  await hunks.getByRole("button", { name: "Keep" }).click();
  await expect(hunks).toContainText("Change 1 of 2");
  await hunks.getByRole("button", { name: "Next change" }).click();
  await hunks.getByRole("button", { name: "Revert" }).click();
  await expect(page.getByRole("dialog")).toContainText(/leave long.txt:THREE.*return to long.txt:three/);
  await page.getByRole("dialog").getByRole("button", { name: "Revert" }).click();
  await expect.poll(() => app.read("long.txt")).toBe(lines("ONE", "TWO", "three"));
  await expect(hunks).toContainText("Change 1 of 1");
  await page.getByRole("button", { name: "Keep file" }).click();

  const list = page.getByRole("navigation", { name: "Changed files" });
  await list.getByRole("button", { name: "other.txt" }).click();
  await page.getByRole("button", { name: "Revert file" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Revert" }).click();
  await expect(list.getByRole("button")).toHaveCount(3);
  await page.getByRole("button", { name: "Revert all" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Revert" }).click();
  await expect(list.getByRole("button")).toHaveCount(1);
  expect(["long.txt", "other.txt", "x.txt"].map((name) => app.read(name))).toEqual([
    lines("ONE", "TWO", "three"),
    "old",
    undefined,
  ]);
});

test("a kept hunk and a line of your own outlast a restart and Revert all", async ({ app, page, model }) => {
  const lines = (first: string, last: string) => [first, ..."abcdefgh", last, ""].join("\n");
  app.write({ "long.txt": lines("one", "two") });
  configure(app, model);
  await model.script([
    call("file_read", { filePath: "long.txt" }),
    call("file_write", { filePath: "long.txt", content: lines("ONE", "TWO") }),
    shell("touch x.txt"),
  ]);
  await app.start();
  await state(page, "shout");
  await outcome(page).getByRole("button", { name: "long.txt" }).click();
  const hunks = page.locator(".hunk-bar");
  await hunks.getByRole("button", { name: "Keep" }).click();
  await page.getByRole("treeitem", { name: "x.txt" }).click();
  await page.getByRole("tab", { name: "Changes" }).click();
  await expect(hunks).toContainText("Change 1 of 1");
  const withMine = (text: string) => text.replace("d\n", "d\nmine\n");
  app.write({ "long.txt": withMine(lines("ONE", "TWO")) });
  await app.restart();
  await outcome(page).getByRole("button", { name: "long.txt" }).click();
  await expect(hunks).toContainText("Change 1 of 2");
  await page.getByRole("button", { name: "Revert all" }).click();
  await expect(page.getByRole("dialog")).toContainText(/kept or made:long.txt.*removed:x.txt/);
  await page.getByRole("dialog").getByRole("button", { name: "Revert" }).click();
  await expect
    .poll(() => [app.read("long.txt"), app.read("x.txt")])
    .toEqual([withMine(lines("ONE", "two")), undefined]);
});

test("the verdict and the preview name what undo cannot bring back", async ({ app, page, model }) => {
  app.write({ ".gitignore": "db\n", db: "rows", "a.txt": "old" });
  configure(app, model);
  await model.script([shell("mv db db.bak; printf new > a.txt")]);
  await app.start();
  await state(page, "tidy");
  await expect(outcome(page)).toContainText(/Undo cannot bring back.*: db\./);
  await outcome(page).getByRole("button", { name: "Undo" }).click();
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText(/put back:a.txt.*only copy:db.bak.*unreadable\):db/);
  await expectAccessible(page);
  await dialog.getByRole("button", { name: "Undo" }).click();
  await expect.poll(() => [app.read("a.txt"), app.read("db.bak")]).toEqual(["old", "rows"]);
});
