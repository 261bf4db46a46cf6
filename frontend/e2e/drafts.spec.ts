import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { calculator, configure, expectOutcome, fix, input, state } from "./agent";
import { expect } from "./harness";
import { repository } from "./paths";
import { call, say, shell, test } from "./ScriptedModel";

const picture = { name: "a.png", mimeType: "image/png", buffer: readFileSync(join(repository, "build/appicon.png")) };
const list = (page: Page) => page.getByRole("button", { name: "Conversations" }).click();
const plan = (...tasks: string[]) => call("plan_update", { tasks: tasks.map((task) => ({ task, status: "pending" })) });

test("each conversation keeps its own draft, also over a crash, and its views go with it", async ({
  app,
  page,
  model,
}) => {
  app.write(calculator);
  configure(app, model);
  await model.script([fix]);
  await app.start();
  await state(page, "mend @calc.py, please");
  await expectOutcome(page, "Verified");
  expect(await model.news(0)).toContain("return a - b");
  await input(page).fill("for the first");
  await page.locator("input[type=file]").setInputFiles(picture);
  await expect(page.getByRole("button", { name: "Remove Image 1" })).toBeVisible();
  await page.getByRole("button", { name: "New conversation" }).click();
  await expect(input(page)).toHaveValue("");
  await expect(page.getByRole("button", { name: "Remove Image 1" })).toBeHidden();
  await input(page).fill("for a new one");
  const openFirst = async () => {
    await list(page);
    await page.getByRole("button", { name: /^mend/ }).click();
    await expect(input(page)).toHaveValue("for the first");
  };
  await openFirst();
  await page.keyboard.press("Control+Shift+G");
  await expect(page.getByRole("button", { name: "Revert all" })).toBeVisible();
  await app.restart();
  await openFirst();
  await expect(page.getByRole("button", { name: "Remove Image 1" })).toBeVisible();

  await page.keyboard.press("Control+Shift+G");
  await list(page);
  await page.getByRole("button", { name: "Delete" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(page.getByRole("tab", { name: "Changes" })).toBeHidden();
  await list(page);
  await expect(input(page)).toHaveValue("for a new one");
});

test("a plan's edits outlast the list and a question, and Stop stays in a small window", async ({
  app,
  page,
  model,
}) => {
  configure(app, model, "ask");
  const long = Array.from({ length: 12 }, (_, n) => `task ${n} ${"with many words ".repeat(8)}`);
  const script = Array.from({ length: 60 }, (_, n) => `touch file${n}`).join("\n");
  await model.script([plan(...long), say("That is the plan."), say("Because."), shell(script)]);
  await page.setViewportSize({ width: 1024, height: 700 });
  await app.start();
  await page.getByRole("button", { name: "Mode: Agent" }).click();
  await page.getByRole("menuitem", { name: /^Plan/ }).click();
  await state(page, "plan it");
  const first = page.getByLabel("Task 1", { exact: true });
  await expect.poll(() => first.evaluate((field) => field.scrollHeight - field.clientHeight)).toBe(0);
  await first.fill("my own task");
  await list(page);
  await list(page);
  await state(page, "why?");
  await expect(page.getByRole("log")).toContainText("Because.");
  await expect(first).toHaveValue("my own task");
  await page.getByRole("button", { name: "Approve and run" }).click();
  for (const name of ["Allow once", "Stop"])
    await expect(page.getByRole("button", { name, exact: true })).toBeInViewport({ ratio: 1 });
  expect((await page.getByRole("log").boundingBox())?.height).toBeGreaterThan(70);
  expect(await model.news(3)).toContain("my own task");
});

test("an answer brings its attachments, and text from before the question is no answer", async ({
  app,
  page,
  model,
}) => {
  app.write({ "calc.py": calculator["calc.py"] });
  configure(app, model);
  await model.script([{ ...call("ask_user", { question: "Which file?" }), hold: "question" }]);
  await app.start();
  await state(page, "tidy up");
  await expect(page.getByRole("button", { name: "Stop", exact: true })).toBeVisible();
  await input(page).fill("leave the docs");
  await model.release("question");
  await expect(page.getByRole("button", { name: "Make it the answer" })).toBeVisible();
  await input(page).press("Enter");
  await expect(page.getByText("Waiting for the next step")).toBeVisible();
  await state(page, "@calc.py it is");
  await expectOutcome(page, "Done");
  for (const words of ["it is", "leave the docs", "return a - b"]) expect(await model.news(1)).toContain(words);
});
