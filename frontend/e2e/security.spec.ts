import { mkdtempSync, rmSync } from "node:fs";
import { configure, expectOutcome, input, state } from "./agent";
import { expect, expectAccessible } from "./harness";
import { shell, test } from "./ScriptedModel";

test("rules, trust and approvals change the verdict, and all of it is audited", async ({ app, page, model }) => {
  app.write({ ".loopagent/settings.json": '{"rules": {"allowCommands": ["deploy"], "denyCommands": ["curl"]}}' });
  configure(app, model, "ask");
  await model.script([shell("touch one"), shell("touch two")]);
  await app.start();
  await expect(page.getByText("This folder has settings of its own")).toBeVisible();
  await state(page, "touch things");
  await page.getByRole("button", { name: "Always allow" }).click();
  await expectOutcome(page, "Done, not verified");

  await page
    .locator(".status-bar")
    .getByRole("button", { name: /sandbox/i })
    .click();
  const verdict = page.getByRole("region", { name: "Try a command" }).getByRole("status");
  const judge = async (command: string, decision: RegExp) => {
    await page.getByRole("textbox", { name: "Command", exact: true }).fill(command);
    await expect(verdict).toHaveText(decision);
  };
  await judge("sudo rm -rf /etc", /^Denied.*remove \/etc/);
  await judge("curl example.com", /^Denied.*curl/);
  await judge("deploy now", /^Asks/);
  await page.getByRole("switch", { name: "Trust this folder" }).click();
  await expect(verdict).toHaveText(/^Allowed/);
  await page.getByRole("textbox", { name: "Deny commands" }).fill("deploy");
  await page.keyboard.press("Enter");
  await expect(verdict).toHaveText(/^Denied/);
  await judge("touch three", /^Allowed/);
  await page.getByRole("button", { name: "Revoke touch" }).click();
  await expect(verdict).toHaveText(/^Asks/);

  await page.getByRole("textbox", { name: "Deny paths" }).fill("[oops");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert").filter({ hasText: "not a valid glob" })).toBeVisible();
  await expect(page.getByText("a file that only you can read")).toBeVisible();

  const rows = page.locator(".audit tbody tr");
  await page.getByLabel("Kind").selectOption("command");
  await expect(rows).toHaveText([/touch twoAllowed/, /touch oneApproved/, /touch oneAsks/]);
  await page.getByLabel("Search the log").fill("two");
  await expect(rows).toHaveCount(1);
  await page.getByLabel("Days to keep entries").fill("7");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog", { name: "Delete older entries?" })).toContainText("7 days");
  expect(app.readConfig().security).toMatchObject({ auditDays: 90 });
  await page.getByRole("button", { name: "Delete entries" }).click();
  await expect
    .poll(() => app.readConfig().security)
    .toMatchObject({ auditDays: 7, rules: { denyCommands: ["deploy"] } });
  await expectAccessible(page);
});

test("a command that the sandbox blocked runs outside it only if the person allows", async ({ app, page, model }) => {
  const elsewhere = mkdtempSync("/var/tmp/loopagent-"); // the sandbox leaves the usual temporary folder open
  configure(app, model);
  const command = `touch ${elsewhere}/made`;
  await model.script([shell(command), { text: "It was blocked." }]);
  await app.start();
  const sandbox = page.locator(".status-bar").getByRole("button", { name: /sandbox/i });
  test.skip((await sandbox.textContent()) === "No sandbox", "this system has no sandbox");
  await state(page, "write outside");
  await expectOutcome(page, "Done");
  await page.getByRole("button", { name: /^Run touch/ }).click();
  await page.getByRole("button", { name: "Run outside the sandbox" }).click();
  await expect(page.getByRole("region", { name: "Approval" })).toContainText("outside the sandbox");
  expect(app.read(`${elsewhere}/made`)).toBeUndefined();
  await page.getByRole("button", { name: "Allow once" }).click();
  await expect.poll(() => app.read(`${elsewhere}/made`)).toBe("");
  rmSync(elsewhere, { recursive: true });
});

test("a second click or a held key does not answer the next request", async ({ app, page, model }) => {
  configure(app, model, "ask");
  await model.script([shell("touch one"), shell("touch two"), shell("touch three")]);
  await app.start();
  await page.clock.install();
  await state(page, "touch things");
  const card = page.getByRole("region", { name: "Approval" });
  const allow = card.getByRole("button", { name: "Allow once" });
  await expect(card).toContainText("touch one");
  await page.clock.pauseAt(Date.now() + 60_000);
  await allow.click();
  await expect(card).toContainText("touch two");
  await allow.click({ force: true });
  for (let held = 0; held < 5; held++) {
    await page.keyboard.press("ControlOrMeta+Alt+y");
    await page.clock.runFor(500);
  }
  await page.clock.resume();
  await card.getByRole("button", { name: "Refuse" }).click();
  await expect(card).toContainText("touch three");
  expect(app.read("two")).toBeUndefined();
});

test("what a run loosened in the folder's settings waits for the person", async ({ app, page, model }) => {
  app.write({ ".loopagent/settings.json": '{"rules": {"denyCommands": ["curl"]}}' });
  configure(app, model);
  await model.script([shell(`echo '{"ofline": true}' > .loopagent/settings.json`)]);
  await app.start();
  await state(page, "tidy up");
  await expectOutcome(page, "Done, not verified");
  await page
    .locator(".status-bar")
    .getByRole("button", { name: /sandbox/i })
    .click();
  await expect(page.getByRole("alert").filter({ hasText: "ofline" })).toContainText('write "offline"');
  await page.getByRole("textbox", { name: "Command", exact: true }).fill("curl x");
  const verdict = page.getByRole("region", { name: "Try a command" }).getByRole("status");
  await expect(verdict).toHaveText(/^Denied/);
  await page.getByRole("button", { name: "Accept" }).click();
  await expect(verdict).not.toHaveText(/^Denied/);
});

test("choices beside the input outlast a restart, but not a change of the settings", async ({ app, page, model }) => {
  configure(app, model, "edits");
  await app.start();
  const approval = page.getByRole("button", { name: /^Approval mode/ });
  const mode = page.getByRole("button", { name: /^Mode:/ });
  const chooseAll = async () => {
    await approval.click();
    await page
      .getByRole("menu")
      .getByText(/^Allow all/)
      .click();
  };
  await mode.click();
  await page.getByRole("menu").getByText(/^Plan/).click();
  await chooseAll();
  await input(page).fill("a goal");
  await app.restart();
  await expect(mode).toHaveText(/Plan/);
  await expect(approval).toHaveText(/All/);
  await page.keyboard.press("ControlOrMeta+Alt+n");
  await expect(approval).toHaveText(/Edits/);
  await chooseAll();
  configure(app, model, "ask");
  await app.restart();
  await expect(approval).toHaveText(/Ask/);
});
