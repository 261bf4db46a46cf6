import { join } from "node:path";
import { expectOutcome, state } from "./agent";
import { expect, expectAccessible } from "./harness";
import { call, ScriptedModel, say, test } from "./ScriptedModel";
import { openSettings } from "./settingsPage";

test("the first start offers a key from the environment and a local server, with no typing", async ({
  app,
  page,
  model,
}) => {
  app.env.ANTHROPIC_API_KEY = "a-key-that-is-never-used";
  app.env.LOOPAGENT_LOCAL_SERVERS = `llamacpp=${model.url}/v1`;
  await app.start();
  await expect(page.getByText("Key found in ANTHROPIC_API_KEY")).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Use llama.cpp" }).click();
  await model.script([say("Hello from the local model.")]);
  await state(page, "Say hello");
  await expect(page.getByText("Hello from the local model.").first()).toBeVisible();
});

test("with an empty Ollama a model is downloaded, and a failure says why", async ({ app, page, model }) => {
  const ollama = (pull: string) => model.script([], { routes: { "/api/tags": '{"models":[]}', "/api/pull": pull } });
  app.env.LOOPAGENT_LOCAL_SERVERS = `ollama=${model.url}`;
  await ollama('{"error":"no space left on device"}');
  await app.start();
  await page.getByRole("button", { name: "Download" }).click();
  await expect(page.getByRole("alert")).toContainText("no space left on device");
  await ollama('{"status":"pulling","total":10,"completed":5}\n{"status":"success"}\n');
  await page.getByRole("button", { name: "Download" }).click();
  await expect.poll(() => app.readConfig().models?.saved).toMatchObject([{ provider: "ollama" }]);
});

test("a model is added, tested, edited and deleted, and its key never shows again", async ({ app, page, model }) => {
  app.writeConfig({ models: { saved: [model.saved("first")] } });
  await app.start();
  const models = await openSettings(page, "Models");
  await models.getByRole("button", { name: "Add a model" }).click();
  const form = page.getByRole("dialog", { name: "Add a model" });
  await form.getByLabel("Service").selectOption("custom");
  await form.getByLabel("Name").fill("second");
  await form.getByLabel("Base URL").fill(`${model.url}/v1`);
  await form.getByLabel("API key").fill("sk-typed-into-the-form");
  await form.getByRole("button", { name: "List models" }).click();
  await expect(form.getByLabel("Model", { exact: true })).toHaveValue("scripted");

  await model.script([{ status: 401, body: '{"error":"bad key sk-typed-into-the-form"}' }, call("echo")]);
  await form.getByRole("button", { name: "Test connection" }).click();
  await expect(form.getByRole("alert")).toContainText("The server refused the key");
  await expect(form.getByRole("alert")).not.toContainText("sk-typed");
  await form.getByText("More settings").click();
  await form.getByLabel("Context window").fill("lots");
  await form.getByRole("button", { name: "Save" }).click();
  await expect(form.getByRole("alert")).toContainText("“lots” is not a number");
  await form.getByLabel("Context window").fill("32k");
  await form.getByRole("button", { name: "Test connection" }).click();
  await expect(form.getByRole("status")).toContainText("Context window: 32,000 tokens");
  await expectAccessible(page);
  await form.getByRole("button", { name: "Save" }).click();

  const second = models.getByRole("listitem", { name: "second" });
  await second.getByRole("radio").click();
  await expect(second).toContainText("Current");
  await second.getByRole("button", { name: "Move up" }).click();
  await expect(models.getByRole("listitem").first()).toContainText("second");
  await second.getByRole("button", { name: "Edit" }).click();
  const edit = page.getByRole("dialog", { name: "Edit the model" });
  await expect(edit.getByLabel("API key")).toHaveValue("");
  await edit.getByLabel("Name").fill("renamed");
  await edit.getByRole("button", { name: "Save" }).click();
  await expect
    .poll(() => app.readConfig().models)
    .toMatchObject({ current: "renamed", saved: [{ hasKey: true, contextWindow: 32000 }, { name: "first" }] });
  for (const file of ["config.json", "secrets.json"]) expect(app.read(join(app.home, file))).not.toContain("sk-typed");

  await models.getByRole("listitem", { name: "renamed" }).getByRole("button", { name: "Delete" }).click();
  await page.getByRole("dialog", { name: "Delete renamed?" }).getByRole("button", { name: "Delete" }).click();
  await expect(models.getByRole("listitem")).toHaveText([/first.*Current/]);
});

test("a failover is announced, and both models show in the usage", async ({ app, page, model }) => {
  const spare = await ScriptedModel.start();
  try {
    const priced = spare.saved("spare", { price: { input: 3, output: 15 } });
    app.writeConfig({ models: { current: "main", saved: [model.saved("main"), priced] } });
    await model.script([call("file_list"), { status: 402, body: '{"error":"Insufficient balance"}' }]);
    await app.start();
    await (await openSettings(page, "Models")).getByRole("switch", { name: "Fail over to spare" }).click();
    await expect(page.getByText("Priority 1")).toBeVisible();
    await page.keyboard.press("Escape");
    await state(page, "Look around");
    await expectOutcome(page, "Done");
    await expect(page.getByText(/main.*spare.*Insufficient balance/).first()).toBeVisible();

    const models = await openSettings(page, "Models");
    await expect(models.getByRole("row", { name: /^main/ })).toHaveText(/^main21.*unknown$/);
    await expect(models.getByRole("row", { name: /^spare/ })).toContainText("$0.0");
    await expect(models.getByRole("img", { name: /3 calls/ })).toBeVisible();
    await expectAccessible(page);
  } finally {
    await spare.stop();
  }
});

test("a test's result is dropped if the form changed meanwhile", async ({ app, page, model }) => {
  app.writeConfig({ models: { saved: [model.saved("first")] } });
  await model.script([{ ...call("echo"), hold: "test" }, { status: 401 }]);
  await app.start();
  await (await openSettings(page, "Models")).getByRole("button", { name: "Edit" }).click();
  const form = page.getByRole("dialog", { name: "Edit the model" });
  await form.getByRole("button", { name: "Test connection" }).click();
  await expect.poll(async () => (await model.log()).requests.length).toBe(1);
  await form.getByLabel("API key").fill("sk-another-key");
  await form.getByRole("button", { name: "Test connection" }).click();
  await model.release("test");
  await expect(form.getByRole("alert")).toContainText("The server refused the key");
  await expect(form.getByText("called a tool")).toHaveCount(0);
});

test("a slow model shows its time, and what its refusal taught can be cleared", async ({ app, page, model }) => {
  app.writeConfig({ models: { saved: [model.saved("first")] } });
  await model.script([
    { status: 400, body: '{"error":"Unknown field stream_options"}' },
    { ...say("Hello."), hold: "slow" },
  ]);
  await app.start();
  await state(page, "Say hello");
  await expect(page.getByRole("timer")).toHaveText(/0:\d\d/);
  await model.release("slow");
  await expect(page.getByRole("timer")).toHaveCount(0);
  const models = await openSettings(page, "Models");
  await expect(models.getByText(/LiteLLM's table of .*20\d\d/)).toBeVisible();
  await expect(models.getByText("Token counts are not asked for")).toBeVisible();
  await expectAccessible(page);
  await models.getByRole("button", { name: "Clear what was learnt of first" }).click();
  await expect(models.getByText("Learnt from refusals")).toHaveCount(0);
});
