import { join } from "node:path";
import { configure, expectOutcome, state } from "./agent";
import { expect, expectAccessible } from "./harness";
import { repository } from "./paths";
import { call, test } from "./ScriptedModel";
import { openSettings } from "./settingsPage";

const everything = {
  command: "node",
  args: [join(repository, "frontend/node_modules/@modelcontextprotocol/server-everything/dist/index.js")],
};

test("a pasted server connects, and a tool that is always allowed runs unasked", async ({ app, page, model }) => {
  configure(app, model, "ask");
  await app.start();
  const mcp = await openSettings(page, "MCP");
  await mcp.getByRole("button", { name: "Paste JSON" }).click();
  const paste = page.getByRole("dialog", { name: "Paste JSON" });
  await paste.getByLabel("Configuration").fill('{"mcpServers": {');
  await paste.getByRole("button", { name: "Add and connect" }).click();
  await expect(paste.getByRole("alert")).toContainText("not JSON");
  await paste
    .getByLabel("Configuration")
    .fill(`// from a README\n"all": ${JSON.stringify(everything)},\n"ghost": {"command": "no-such-program"},`);
  await paste.getByRole("button", { name: "Add and connect" }).click();
  await expect(mcp.getByRole("listitem", { name: "all" })).toContainText(/ConnectedNot sandboxed\d+ tools/);
  await expect(mcp.getByRole("listitem", { name: "ghost" })).toContainText("was not found");
  await expectAccessible(page);

  await mcp.getByRole("button", { name: /^all/ }).click();
  await expect(mcp).toContainText("mcp-servers/everything");
  await mcp.getByRole("switch", { name: "Always allow echo" }).click();
  await mcp.getByRole("switch", { name: "Offer get-env" }).click();
  await expect(mcp.getByRole("switch", { name: "Offer get-env" })).not.toBeChecked();
  await expectAccessible(page);
  await mcp.getByRole("tab", { name: "Log" }).click();
  await expect(mcp.getByRole("log")).toContainText("connected over stdio");
  await page.keyboard.press("Escape");

  await model.script([call("mcp__all__echo", { message: "through the gate" })]);
  await state(page, "Echo something");
  await expectOutcome(page, "Done");
  expect(await model.news()).toContain("through the gate");
  expect((await model.log()).requests[0]?.text).not.toContain("mcp__all__get-env");
});

test("a server is added by hand with no folder open, edited, disconnected and deleted", async ({ app, page }) => {
  await app.start([]);
  const mcp = await openSettings(page, "MCP");
  await mcp.getByRole("button", { name: "Add a server" }).click();
  const form = page.getByRole("dialog", { name: "Add a server" });
  await form.getByLabel("Name").fill("all");
  await form.getByLabel("Command", { exact: true }).fill(`node "${everything.args[0]}"`);
  await form.getByLabel("Environment variables").fill("API_TOKEN=typed-into-the-form");
  await expectAccessible(page);
  await form.getByRole("button", { name: "Save" }).click();
  await mcp.getByRole("button", { name: /^all/ }).click();

  await mcp.getByRole("button", { name: "Edit" }).click();
  const edit = page.getByRole("dialog", { name: "Edit the server" });
  await expect(edit.getByLabel("Environment variables")).toHaveValue(/^API_TOKEN=•+\n$/);
  await edit.getByLabel("Name").fill("renamed");
  await edit.getByRole("button", { name: "Save" }).click();
  await expect(mcp).toContainText("renamedConnected");
  expect(app.read(join(app.home, "config.json"))).not.toContain("typed-into");

  await mcp.getByRole("button", { name: "Disconnect" }).click();
  await expect(mcp).toContainText("renamedDisconnected");
  await mcp.getByRole("button", { name: "Delete" }).click();
  await page.getByRole("dialog", { name: "Delete renamed?" }).getByRole("button", { name: "Delete" }).click();
  await expect(mcp).toContainText("No MCP server yet");
});

test("a workspace's own server starts only after trust and approval", async ({ app, page }) => {
  app.write({ ".mcp.json": JSON.stringify({ mcpServers: { own: everything } }) });
  await app.start();
  const mcp = await openSettings(page, "MCP");
  await mcp.getByRole("button", { name: "Trust this folder" }).click();
  await page.getByRole("dialog", { name: "Trust this folder" }).getByRole("button", { name: "Trust" }).click();
  await expect(mcp.getByRole("listitem", { name: "own" })).toContainText("Not approved");
  await mcp.getByRole("button", { name: "Review" }).click();
  await expect(mcp.getByRole("log")).toContainText("server-everything");
  await mcp.getByRole("button", { name: "Approve and connect" }).click();
  await expect(mcp).toContainText("ownConnected");
});

test("a paste can be tried again, a crash names its error, and new arguments say what they reset", async ({
  app,
  page,
}) => {
  app.write({
    "bad.js":
      "const f = (n) => { if (n) f(n - 1); throw new Error('TOKEN is not set') }\nError.stackTraceLimit = 50\nf(50)",
  });
  await app.start();
  const mcp = await openSettings(page, "MCP");
  await mcp.getByRole("button", { name: "Paste JSON" }).click();
  const paste = page.getByRole("dialog", { name: "Paste JSON" });
  const add = async (bad: object) => {
    await paste.getByLabel("Configuration").fill(JSON.stringify({ mcpServers: { all: everything, bad } }));
    await paste.getByRole("button", { name: "Add and connect" }).click();
  };
  await add({ args: [] });
  await expect(paste.getByRole("alert")).toContainText("bad");
  await add({ command: "node", args: [app.path("bad.js")] });
  await expect(paste).toBeHidden();
  await expect(mcp.getByRole("listitem", { name: "bad" })).toContainText("status 1: Error: TOKEN is not set");

  await mcp.getByRole("button", { name: /^all/ }).click();
  await mcp.getByRole("switch", { name: "Always allow echo" }).click();
  await expect(mcp.getByRole("switch", { name: "Always allow echo" })).toBeChecked();
  await mcp.getByRole("button", { name: "Edit" }).click();
  const edit = page.getByRole("dialog", { name: "Edit the server" });
  await edit.getByLabel("Command", { exact: true }).fill(`node "${everything.args[0]}" stdio`);
  await edit.getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("“Always allow” is off again for echo")).toBeVisible();
});

test("a call that times out is notified", async ({ app, page, model }) => {
  configure(app, model);
  app.writeConfig({ ...app.readConfig(), mcp: { servers: [{ name: "all", ...everything, timeoutSeconds: 1 }] } });
  await model.script([call("mcp__all__trigger-long-running-operation", { duration: 60, steps: 1 })]);
  await app.start();
  await state(page, "Wait");
  await expectOutcome(page, "Done");
  await page.getByRole("button", { name: "Notifications" }).click();
  await expect(page.getByRole("dialog")).toContainText(/Timed out.*long-running/);
});
