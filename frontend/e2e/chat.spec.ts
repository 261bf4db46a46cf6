import { calculator, check, configure, expectOutcome, fix, input, outcome, state } from "./agent";
import { expect, expectAccessible, runCommand } from "./harness";
import { call, say, shell, test } from "./ScriptedModel";

test("from the first screen to Verified", async ({ app, page, model }) => {
  app.write({ ...calculator, Makefile: `test:\n\t${check}\n` });
  await app.start();
  await page.getByRole("button", { name: "Add a model" }).click();
  const form = page.getByRole("dialog");
  await form.getByLabel("Service").selectOption({ label: "Other (OpenAI-compatible)" });
  await form.getByLabel("Base URL").fill(`${model.url}/v1`);
  await form.getByLabel("Model", { exact: true }).fill("scripted");
  await form.getByRole("button", { name: "Save" }).click();

  await model.script([
    {
      text: "I will look at **the code** first.",
      reasoning: "Where is add?",
      ...call("file_read", { filePath: "calc.py" }),
    },
    fix,
    shell("touch seen"),
    shell("make test"),
    { text: "The sign was wrong.", hold: "end", holdAfter: 2 },
  ]);
  await expect(page.getByRole("button", { name: "Checks: 1 check" })).toBeVisible();
  await state(page, "make the failing test pass");

  const approval = page.getByRole("region", { name: "Approval" });
  await expect(approval.locator(".removed")).toHaveText("-    return a - b");
  await expect(page.locator(".reply strong")).toHaveText("the code");
  await expect(page.getByText("Where is add?")).toBeHidden();
  await expectAccessible(page);
  await page.reload();
  expect(app.read("calc.py")).toContain("a - b");
  await approval.getByRole("button", { name: "Allow once" }).click();
  await expect(approval).toContainText("touch seen");
  await approval.getByRole("button", { name: "Always allow" }).click();

  await expect(page.getByRole("log")).toContainText("The sign");
  await page.reload();
  await expect(page.getByRole("log")).toContainText("The sign");
  await expect(page.locator(".chat-header")).toContainText("Working");
  await model.release("end");
  await expectOutcome(page, "Verified");
  await outcome(page).getByRole("button", { name: "make test" }).click();
  await expect(outcome(page)).toContainText("Ran 1 test");
  await expect(page.locator(".status-bar")).toContainText("Verified");
  await expect(page.locator(".meter")).toContainText("cost unknown");
  expect(app.read("calc.py")).toContain("a + b");
  expect(app.readConfig().workspaces).toEqual({ [app.dir]: { approved: ["touch"] } });
  await expectAccessible(page);

  await page.getByRole("button", { name: "Open calc.py" }).first().click();
  await expect(page.locator(".view-lines")).toContainText("a + b");
});

test("a false claim of success ends as Failed, and a refusal's reason reaches the model", async ({
  app,
  page,
  model,
}) => {
  app.write(calculator);
  configure(app, model, "ask", [check]);
  await model.script([fix, ...Array(4).fill(say("All tests pass."))]);
  await app.start();
  await state(page, "fix it");
  await page.getByLabel("If you refuse").fill("leave calc.py alone");
  await page.getByRole("button", { name: "Refuse" }).click();
  await expectOutcome(page, "Failed");
  await expect(outcome(page)).toContainText("exit 1");
  expect(await model.news(1)).toContain("leave calc.py alone");
  expect(app.read("calc.py")).toContain("a - b");
});

test("plan mode changes nothing until the edited plan is approved", async ({ app, page, model }) => {
  app.write(calculator);
  configure(app, model, "all", [check]);
  const plan = (status: string, ...tasks: string[]) =>
    call("plan_update", { tasks: tasks.map((task) => ({ task, status })) });
  await model.script([
    fix,
    plan("pending", "Fix the sign", "Rewrite everything"),
    say("That is the plan."),
    plan("running", "Fix the sign in add"),
    { ...fix, hold: "fix" },
  ]);
  await app.start();
  await page.getByRole("button", { name: "Mode: Agent" }).click();
  await page.getByRole("menuitem", { name: /^Plan/ }).click();
  await state(page, "fix it");
  await page.getByLabel("Task 1", { exact: true }).fill("Fix the sign in add");
  await page.getByRole("button", { name: "Remove Task 2" }).click();
  expect(app.read("calc.py")).toContain("a - b");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Approve and run" }).click();
  await expect(page.getByRole("region", { name: "Plan" }).getByRole("img", { name: "running" })).toBeVisible();
  expect(await model.news(3)).toContain("Fix the sign in add");
  expect(await model.news(3)).not.toContain("Rewrite everything");
  await model.release("fix");
  await expectOutcome(page, "Verified");
});

test("a run is steered, paused after its command, resumed, asks a question and is stopped", async ({
  app,
  page,
  model,
}) => {
  configure(app, model);
  await model.script([
    shell("echo x >> ran; echo waiting-$((6*7)); until [ -e go ]; do sleep 0.05; done"),
    call("ask_user", { question: "Tabs or spaces?", options: ["Tabs", "Spaces"] }),
    shell("touch started; sleep 600"),
  ]);
  await app.start();
  await state(page, "tidy up");
  await expect(page.getByRole("log")).toContainText("waiting-42");
  await state(page, "and leave the docs alone");
  await expect(page.getByText("Waiting for the next step")).toBeVisible();
  await page.getByRole("button", { name: "Pause", exact: true }).click();
  await expect(page.getByRole("button", { name: /^Pausing/ })).toBeVisible();
  app.write({ go: "" });
  await expectOutcome(page, "Paused");

  await page.getByRole("button", { name: "Resume" }).click();
  await page.getByRole("button", { name: "Spaces", exact: true }).click();
  await expect.poll(() => app.read("started")).toBeDefined();
  expect(await model.news(1)).toContain("leave the docs alone");
  expect(await model.news(2)).toContain("Spaces");
  await page.getByRole("button", { name: "Stop", exact: true }).click();
  await expectOutcome(page, "Cancelled");
  expect(app.read("ran")).toBe("x\n");
});

test("after a crash the window goes on by itself, and runs no command twice", async ({ app, page, model }) => {
  configure(app, model);
  await model.script([shell("echo x >> charged; sleep 600"), shell("touch finished")]);
  await app.start();
  await state(page, "charge the card once");
  await expect.poll(() => app.read("charged")).toBe("x\n");
  await app.restart();
  await expectOutcome(page, "Done, not verified");
  expect([app.read("charged"), app.read("finished")]).toEqual(["x\n", ""]);
  expect(await model.news(1)).toContain("outcome is unknown");
});

test("a budget stops a run, which says why and can go on", async ({ app, page, model }) => {
  configure(app, model);
  await model.script([shell("echo 1"), shell("echo 2")]);
  await app.start();
  await page.getByRole("button", { name: "Budget" }).click();
  await page.getByLabel("Steps", { exact: true }).fill("2");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Escape");
  await state(page, "count");
  await expect(outcome(page)).toContainText("The budget of 2 steps is spent");
  await page.getByRole("button", { name: "Resume" }).click();
  await expectOutcome(page, "Done");
});

test("mentions, selections, images and skills reach the model, and its markup stays text", async ({
  app,
  page,
  model,
}) => {
  app.write({ "src/price.py": "RATE = 42\n", "notes.txt": "a selected sentence" });
  configure(app, model);
  await model.script([
    say('<img src="x" onerror="document.title=1"> See [it](src/price.py:1).\n```py\nimport os\n```'),
  ]);
  await app.start();
  await page.getByRole("treeitem", { name: "notes.txt" }).click();
  await page.locator(".view-lines").getByText("selected").click();
  await page.keyboard.press("ControlOrMeta+A");
  await page.keyboard.press("ControlOrMeta+Shift+A");
  await expect(input(page)).toBeFocused();
  await input(page).pressSequentially("/code-an");
  await expect(page.getByRole("option", { name: "code-analysis" })).toBeVisible();
  await page.keyboard.press("Tab");
  await expect(input(page)).toHaveValue("/code-analysis ");
  await input(page).pressSequentially("explain @pric");
  await page.getByRole("option", { name: "price.py" }).click();
  const picture = await page.screenshot({ clip: { x: 0, y: 0, width: 8, height: 8 } });
  await page.locator(".composer [type=file]").setInputFiles([
    { name: "shot.png", mimeType: "image/png", buffer: picture },
    { name: "paper.pdf", mimeType: "application/pdf", buffer: picture },
  ]);
  await expect(page.getByText("paper.pdf is no PNG")).toBeVisible();
  await expect(page.locator(".composer .chip")).toHaveText(["src/price.py", "notes.txt:1", "Image 1"]);

  await input(page).dispatchEvent("keydown", { key: "Enter", keyCode: 229 }); // an input method's Enter
  await expect(input(page)).toHaveValue("/code-analysis explain @src/price.py ");
  await input(page).press("Enter");
  await expectOutcome(page, "Done");
  const sent = JSON.stringify((await model.log()).requests[0]?.body);
  for (const part of ["RATE = 42", "a selected sentence", "First call skill_execute", picture.toString("base64")])
    expect(sent).toContain(part);
  await expect(page.locator(".reply .hljs-keyword")).toHaveText("import");
  await expect(page.locator(".reply img")).toHaveCount(0);
  await page.getByRole("link", { name: "it" }).click();
  await expect(page.locator(".view-lines")).toContainText("RATE = 42");
});

test("conversations are listed, searched, renamed, reopened and deleted", async ({ app, page, model }) => {
  configure(app, model);
  await model.script([say("The invoice total is 订单金额."), say("Nothing to see.")]);
  await app.start();
  for (const goal of ["first goal", "second goal"]) {
    await runCommand(page, "Chat: New Conversation");
    await state(page, goal);
    await expectOutcome(page, "Done");
  }
  await page.getByRole("button", { name: "Conversations" }).click();
  const entries = page.getByRole("list", { name: "Conversations" }).getByRole("listitem");
  await expect(entries).toHaveText([/second goal/, /first goal/]);
  await page.getByRole("searchbox").fill("INVOICE 订单");
  await expect(entries).toHaveText([/first goal/]);
  await expectAccessible(page);
  await entries.getByRole("button", { name: "Rename" }).click();
  await page.getByLabel("Title").fill("billing");
  await page.keyboard.press("Enter");
  await entries.getByRole("button", { name: /billing/ }).click();
  await expect(page.getByRole("log")).toContainText("The invoice total");

  await page.getByRole("button", { name: "Conversations" }).click();
  await entries.last().getByRole("button", { name: "Delete" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(entries).toHaveText([/second goal/]);
});

test("a compaction shows where it happened", async ({ app, page, model }) => {
  const parts = [0, 1, 2, 3, 4, 5, 6, 7].map((n) => `part${n}.txt`);
  app.write(Object.fromEntries(parts.map((name) => [name, `a line of ${name} with some words\n`.repeat(150)])));
  app.writeConfig({ models: { current: "small", saved: [model.saved("small", { contextWindow: 10_000 })] } });
  await model.script(parts.map((filePath) => call("file_read", { filePath })));
  await app.start();
  await state(page, "read everything");
  await expectOutcome(page, "Done");
  await page
    .getByRole("button", { name: /became a summary/ })
    .first()
    .click();
  await expect(page.getByRole("log")).toContainText("The earlier steps looked at the project.");
  await expect(page.locator(".meter")).toContainText(/Context [1-9]\d%/);
});
