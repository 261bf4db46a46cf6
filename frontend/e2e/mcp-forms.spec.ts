import { join } from "node:path";
import { expectOutcome, state } from "./agent";
import { expect, expectAccessible } from "./harness";
import { repository } from "./paths";
import { call, test } from "./ScriptedModel";
import { openSettings } from "./settingsPage";

const script = join(repository, "frontend/node_modules/@modelcontextprotocol/server-everything/dist/index.js");
const servers = [{ name: "all", command: "node", args: [script] }];

test("a server's form is checked, kept between the chat and the Runs view, and sent", async ({ app, page, model }) => {
  app.writeConfig({
    models: { current: "scripted", saved: [model.saved("scripted")] },
    agent: { approve: "all" },
    mcp: { servers },
  });
  await app.start();
  await model.script([
    call("mcp__all__trigger-elicitation-request", {}),
    call("mcp__all__trigger-url-elicitation", { url: "https://bücher.example/key", message: "<b>Add</b> a key" }),
  ]);
  await state(page, "Ask me");
  const named = { name: "The MCP server “all” asks" };
  const form = page.locator(".chat").getByRole("form", named);
  await expect(form.getByLabel("Integer", { exact: true })).toHaveValue("42");
  await form.getByLabel("Integer", { exact: true }).fill("500");
  await form.getByRole("button", { name: "Send" }).click();
  await expect(form.getByRole("alert")).toHaveText([/required/, /at most 100/]);
  await expect(form.getByLabel("String (required)")).toBeFocused();
  await expectAccessible(page);
  await form.getByLabel("String (required)").fill("Bo");
  await form.getByLabel("Integer", { exact: true }).fill("7");
  await form.getByRole("checkbox", { name: "Salmon" }).check();
  await form.getByRole("combobox", { name: /^Titled Single/ }).selectOption("Wonder Woman");

  await page.getByRole("button", { name: "All runs" }).click();
  const card = page.getByRole("region", { name: "Runs", exact: true }).getByRole("form", named);
  await expect(card.getByLabel("String (required)")).toHaveValue("Bo");
  await card.getByLabel("String (required)").press("Enter");
  await expect(card).toContainText("<b>Add</b> a key");
  for (const sent of ["Name: Bo", "Integer: 7", "fish-2", "hero-3"]) expect(await model.news()).toContain(sent);
  await expect(card).toContainText("xn--bcher-kva.example");
  await expectAccessible(page);
  await card.getByRole("button", { name: "Decline" }).click();
  await expectOutcome(page, "Done");
  expect(await model.news()).toContain("decline");
});

test("a server's row says whether it is in the sandbox, and client credentials stay secret", async ({ app, page }) => {
  app.writeConfig({ mcp: { servers } });
  await app.start();
  const mcp = await openSettings(page, "MCP");
  const row = mcp.getByRole("listitem", { name: "all" });
  await expect(row).toContainText("Not sandboxed");
  await row.getByRole("button", { name: /^all/ }).click();
  await mcp.getByRole("button", { name: "Edit" }).click();
  const edit = page.getByRole("dialog", { name: "Edit the server" });
  await edit.getByRole("switch", { name: "Run it in the sandbox" }).click();
  await edit.getByRole("button", { name: "Save" }).click();
  await mcp.getByRole("button", { name: "All servers" }).click();
  await expect(row).toContainText(/Connected(Sandboxed|No sandbox on this system)/);
  await expectAccessible(page);

  await row.getByRole("button", { name: "Disconnect" }).click();
  await row.getByRole("button", { name: /^all/ }).click();
  await mcp.getByRole("button", { name: "Edit" }).click();
  await edit.getByLabel("Transport").selectOption("http");
  await edit.getByLabel("URL", { exact: true }).fill("https://example.com/mcp");
  await edit.getByText("More settings").click();
  await edit.getByLabel("Sign-in").selectOption("Client credentials");
  await edit.getByLabel("OAuth client ID").fill("robot");
  await edit.getByRole("button", { name: "Save" }).click();
  await expect(edit.getByRole("alert")).toContainText("a secret or a private key");
  await edit.getByLabel("OAuth client secret").fill("the-robots-secret");
  await expectAccessible(page);
  await edit.getByRole("button", { name: "Save" }).click();
  await expect(edit).toBeHidden();
  const saved = app.read(join(app.home, "config.json"));
  expect(saved).toContain("client_credentials");
  expect(saved).not.toContain("the-robots-secret");
});
