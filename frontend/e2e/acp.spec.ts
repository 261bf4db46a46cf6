import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Editor } from "./Editor";
import { expect } from "./harness";
import { repository } from "./paths";
import { test as base, call, say, shell } from "./ScriptedModel";
import { World } from "./World";

const test = base.extend<{ world: World; open: (...flags: string[]) => Promise<Editor> }>({
  world: async ({ model }, use) => {
    const world = new World();
    world.writeConfig({ models: { current: "first", saved: [model.saved("first"), model.saved("second")] } });
    await use(world);
    world.remove();
  },
  open: async ({ world }, use) => {
    const editors: Editor[] = [];
    await use(async (...flags) => {
      const editor = new Editor(world, flags);
      editors.push(editor);
      expect((await editor.initialize()).protocolVersion).toBe(1);
      return editor;
    });
    for (const editor of editors) {
      expect(await editor.leave()).toBe(0);
      expect(editor.faults, "messages that break the protocol").toEqual([]);
    }
  },
});

const plan = (status: string) => call("plan_update", { tasks: [{ task: "Mend it", status }] });
const edit = call("file_edit", { filePath: "a.txt", oldText: "wrong", newText: "right" });
const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

test("an editor sees a run from its thinking to its verdict, undoes it, and loads it again", async ({
  world,
  model,
  open,
}) => {
  world.write({ "a.txt": "one\nwrong\n", "linked.txt": "the linked text" });
  const first = { ...plan("running"), reasoning: "Let me think.", text: "I will mend it." };
  await model.script([first, edit, plan("done"), say("Mended.")]);
  const editor = await open("--check", "grep -q right a.txt");
  const session = await editor.begin();
  const uri = (name: string) => pathToFileURL(world.path(name)).href;
  const reason = await editor.prompt(
    session,
    "Mend it, like",
    { type: "resource_link", name: "linked.txt", uri: uri("linked.txt") },
    { type: "resource", resource: { uri: `${uri("unsaved.txt")}#L1:2`, text: "the embedded text" } },
    { type: "image", mimeType: "image/png", data: pixel },
  );

  expect(reason).toBe("end_turn");
  const sent = JSON.stringify((await model.log()).requests[0]?.body);
  for (const part of ["the linked text", "the embedded text", "unsaved.txt#L1:2", pixel]) expect(sent).toContain(part);
  expect(editor.text("agent_thought_chunk")).toBe("Let me think.");
  expect(editor.text()).toMatch(/^I will mend it\.Mended\.\s+\*\*Verified/);
  expect(editor.all("plan").map(({ entries }) => entries[0]?.status)).toEqual(["in_progress", "completed"]);
  const diff = { type: "diff", path: world.path("a.txt"), oldText: "one\nwrong\n", newText: "one\nright\n" };
  expect(editor.asked.map(({ toolCall }) => toolCall.content?.[0])).toEqual([diff]);
  const edited = { kind: "edit", status: "completed", locations: [{ path: world.path("a.txt"), line: 2 }] };
  expect(editor.calls().find(({ kind }) => kind === "edit")).toMatchObject({ ...edited, content: [diff, {}] });
  expect(editor.calls().at(-1)).toMatchObject({ title: "Check passed: grep -q right a.txt", status: "completed" });
  expect(editor.updates.at(-1)).toMatchObject({
    sessionUpdate: "agent_message_chunk",
    content: { text: expect.stringMatching(/Verified.*a\.txt.*grep -q right.*exit status 0/s) },
  });

  const again = await open();
  const { sessions } = await again.agent.request("session/list", { cwd: world.dir });
  expect(sessions).toMatchObject([{ sessionId: session, title: expect.stringContaining("Mend it") }]);
  await again.agent.request("session/load", { sessionId: session, cwd: world.dir, mcpServers: [] });
  expect(again.text("user_message_chunk")).toMatch(/^Mend it, like @linked\.txt.*<image>$/);
  expect(again.text()).toBe(editor.text());
  expect(again.calls().find(({ kind }) => kind === "edit")).toMatchObject(edited);
  await again.prompt(session, "/diff");
  expect(again.text()).toContain("+right");
  await again.prompt(session, "/undo");
  expect(world.read("a.txt")).toBe("one\nwrong\n");
  await again.prompt(session, "And now?");
  expect((await model.log()).requests.at(-1)?.text).toContain("Mended.");
});

test("a refusal reaches the model, and cancelling ends a request or a command", async ({ world, model, open }) => {
  const editor = await open();
  const sessionId = await editor.begin();
  await model.script([shell("touch made")]);
  editor.answer = async () => "reject_once";
  await editor.prompt(sessionId, "Make it.");
  expect(await model.news()).toContain("refused");
  expect(editor.calls()).toMatchObject([{ title: "touch made", status: "failed" }]);

  await model.script([shell("touch made")]);
  editor.answer = async () => {
    await editor.agent.notify("session/cancel", { sessionId });
    return "cancelled";
  };
  expect(await editor.prompt(sessionId, "Again.")).toBe("cancelled");
  expect(world.read("made")).toBeUndefined();

  await model.script([shell("echo begun | tr a-z A-Z; until [ -e never ]; do sleep 0.05; done")]);
  editor.answer = async () => "allow_once";
  const turn = editor.prompt(sessionId, "Wait.");
  await expect.poll(() => JSON.stringify(editor.calls())).toContain("BEGUN");
  await editor.agent.notify("session/cancel", { sessionId });
  expect(await turn).toBe("cancelled");
  expect(editor.calls().map(({ status }) => status)).toEqual(["failed"]);

  await model.script([shell("echo begun | tr a-z A-Z; until [ -e never ]; do sleep 0.05; done")]);
  editor.prompt(sessionId, "Wait again.").catch(() => {});
  await expect.poll(() => JSON.stringify(editor.calls())).toContain("BEGUN");
  expect(await editor.leave()).toBe(0);
  const again = await open();
  await again.agent.request("session/load", { sessionId, cwd: world.dir, mcpServers: [] });
  expect(again.text()).toMatch(/\/resume goes on with it\.\s*$/);
});

test("a plan is carried out once accepted, and the next prompt answers a question", async ({ world, model, open }) => {
  world.write({ "a.txt": "wrong\n" });
  const editor = await open("--approve", "edits");
  const sessionId = await editor.begin();
  await editor.agent.request("session/set_mode", { sessionId, modeId: "plan" });
  const chosen = await editor.agent.request("session/set_config_option", {
    sessionId,
    configId: "model",
    value: "second",
  });
  expect(chosen.configOptions.map(({ currentValue }) => currentValue)).toEqual(["plan", "second"]);
  const ask = call("ask_user", { question: "Which way?", options: ["north", "south"] });
  await model.script([plan("pending"), say("My plan."), ask, edit, plan("done")]);

  await editor.prompt(sessionId, "Plan it.");
  expect(editor.asked.map(({ toolCall }) => toolCall.kind)).toEqual(["switch_mode"]);
  expect(editor.all("current_mode_update")).toMatchObject([{ currentModeId: "edits" }]);
  expect(editor.text()).toMatch(/Which way\?\s+1\. north\s+2\. south\s+Your next message/);
  await editor.prompt(sessionId, "/model");
  expect(editor.text()).toContain("* second");
  await editor.prompt(sessionId, "2");
  expect(await model.news(3)).toContain("south");
  expect(world.read("a.txt")).toBe("right\n");

  await model.script([ask]);
  await editor.prompt(sessionId, "Once more.");
  expect(await editor.prompt(sessionId, "/stop")).toBe("cancelled");
});

test("the editor's MCP servers serve its session alone, and their forms are declined", async ({ model, open }) => {
  const script = join(repository, "frontend/node_modules/@modelcontextprotocol/server-everything/dist/index.js");
  const editor = await open("--approve", "all");
  const session = await editor.begin([{ name: "lent", command: process.execPath, args: [script], env: [] }]);
  const offered = () => editor.all("available_commands_update").at(-1)?.availableCommands ?? [];
  await expect
    .poll(() => offered().map(({ name }) => name))
    .toEqual(expect.arrayContaining(["undo", "lent:simple-prompt"]));
  await model.script([call("mcp__lent__echo", { message: "hello" }), call("mcp__lent__trigger-elicitation-request")]);
  await editor.prompt(session, "/lent:simple-prompt");
  expect(await model.news(0)).toContain("simple prompt");
  expect(await model.news(1)).toContain("Echo: hello");
  expect(await model.news(2)).toContain("declined");
  expect(editor.text()).toContain("was declined");

  await editor.prompt(await editor.begin(), "Hello.");
  expect(JSON.stringify((await model.log()).requests.at(-1)?.body)).not.toContain("mcp__lent");
  await editor.agent.request("session/close", { sessionId: session });
  await expect(editor.prompt(session, "Hello.")).rejects.toThrow("is not open");
});

test("bad input gets an error that names its cause, and the session goes on", async ({ world, open }) => {
  const editor = await open();
  const session = await editor.begin();
  const { agent } = editor;
  await expect(agent.request("session/new", { cwd: "here", mcpServers: [] })).rejects.toThrow("absolute");
  const gone = { sessionId: "nope", cwd: world.dir, mcpServers: [] };
  await expect(agent.request("session/load", gone)).rejects.toThrow("nope");
  await expect(agent.request("session/set_mode", { sessionId: session, modeId: "x" })).rejects.toThrow("no mode");
  await expect(editor.prompt(session, " ")).rejects.toThrow("empty");
  await expect(editor.prompt(session, "/undo it all")).rejects.toThrow("/undo [force]");
  await expect(editor.prompt(session, "/udno")).rejects.toThrow("is no command");
  const image = (data: string) => editor.prompt(session, "See.", { type: "image", mimeType: "image/png", data });
  await expect(image("AAAA")).rejects.toThrow("no PNG");
  await expect(image("A".repeat(11 << 20))).rejects.toThrow("at most 10 MB");
  expect(await editor.prompt(session, "Hello.")).toBe("end_turn");
});

test("while one thread works, another may read but not write", async ({ model, open }) => {
  const editor = await open("--approve", "all");
  const [first, second] = [await editor.begin(), await editor.begin()];
  await model.script([shell("echo begun | tr a-z A-Z; until [ -e never ]; do sleep 0.05; done"), say("Read.")]);
  const turn = editor.prompt(first, "Wait.");
  await expect.poll(() => JSON.stringify(editor.calls())).toContain("BEGUN");
  await expect(editor.prompt(second, "Change it.")).rejects.toThrow("busy");
  await editor.agent.request("session/set_mode", { sessionId: second, modeId: "read-only" });
  expect(await editor.prompt(second, "What is here?")).toBe("end_turn");
  expect(editor.text()).toContain("Read.");
  await editor.agent.notify("session/cancel", { sessionId: first });
  expect(await turn).toBe("cancelled");
});
