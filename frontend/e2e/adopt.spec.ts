import { renameSync } from "node:fs";
import { state } from "./agent";
import { expect, expectAccessible } from "./harness";
import { call, say, test } from "./ScriptedModel";

test("a renamed folder is offered its history, and its trust only if the person says so", async ({
  app,
  page,
  model,
}) => {
  app.write({ "main.py": "print(1)" });
  app.writeConfig({ models: { saved: [model.saved("first")] }, workspaces: { [app.dir]: { trusted: true } } });
  await model.script([call("file_list"), say("It is called Juniper.")]);
  await app.start();
  await state(page, "Name the release");
  await expect(page.getByText("It is called Juniper.").first()).toBeVisible();
  await app.stop();

  const renamed = `${app.dir}-renamed`;
  renameSync(app.dir, renamed);
  await app.start([renamed]);
  await expect(page.getByRole("checkbox", { name: "Also take over its trust" })).not.toBeChecked();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Bring its history here" }).click();
  await page.getByText("Name the release").click();
  await expect(page.getByText("It is called Juniper.").first()).toBeVisible();
  expect(app.readConfig()).not.toHaveProperty(["workspaces", renamed, "trusted"]);
});
