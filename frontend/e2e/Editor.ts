import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";
import { Ajv2020 } from "ajv/dist/2020.js";
import { out, repository } from "./paths";
import type { World } from "./World";

interface Schema {
  $defs: Record<string, { "x-method"?: string }>;
}

interface Message {
  id?: string | number | null;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: unknown;
}

const published = join(repository, "frontend/node_modules/@agentclientprotocol/sdk/schema/v1/schema.json");
const schema = JSON.parse(readFileSync(published, "utf8")) as Schema;
const ajv = new Ajv2020({ strict: false, validateFormats: false }).addSchema(schema, "acp");

/** The schema's whole message allows any extension, so each part is held to the definition of its own method. */
function definitionOf(method: string | undefined, response: boolean): string | undefined {
  return Object.entries(schema.$defs).find(
    ([name, definition]) => definition["x-method"] === method && name.endsWith("Response") === response,
  )?.[0];
}

export type Update<Kind> = Extract<acp.SessionUpdate, { sessionUpdate: Kind }>;

/** Drives `loopagent acp` with the protocol's own client, and holds all that it prints to the published schema. */
export class Editor {
  readonly agent: acp.ClientContext;
  readonly faults: string[] = [];
  readonly asked: acp.RequestPermissionRequest[] = [];
  /** As the program printed them, before the client library could mend or drop any. */
  updates: acp.SessionUpdate[] = [];
  /** Picks an option's kind, or never does. */
  answer: () => Promise<acp.PermissionOptionKind | "cancelled"> = async () => "allow_once";
  private readonly child;
  private readonly exited: Promise<number | null>;
  private readonly methods = new Map<Message["id"], string>();
  private readonly known = new Set<string>();

  constructor(
    private readonly world: World,
    flags: string[],
  ) {
    const program = process.env.LOOPAGENT_TEST_PROGRAM ?? join(out, "loopagent");
    this.child = spawn(program, ["acp", "--sandbox", "off", ...flags], { env: world.env, cwd: world.base });
    this.exited = new Promise((resolve) => this.child.on("exit", resolve));
    let partial = "";
    this.child.stdout.setEncoding("utf8").on("data", (text: string) => {
      const lines = (partial + text).split("\n");
      partial = lines.pop() ?? "";
      for (const line of lines) this.check(JSON.parse(line) as Message);
    });
    const input = Readable.toWeb(this.child.stdout) as ReadableStream<string>;
    const stream = acp.ndJsonStream(Writable.toWeb(this.child.stdin), input.pipeThrough(new TextEncoderStream()));
    const sent = new TransformStream<acp.AnyMessage, acp.AnyMessage>({
      transform: (message, next) => {
        if ("method" in message && "id" in message) this.methods.set(message.id, message.method);
        if ("method" in message) this.learn(message.params);
        next.enqueue(message);
      },
    });
    sent.readable.pipeTo(stream.writable).catch(() => {});
    this.agent = acp
      .client({ name: "test" })
      .onRequest("session/request_permission", async ({ params }) => {
        this.asked.push(params);
        const kind = await this.answer();
        const optionId = params.options.find((option) => option.kind === kind)?.optionId;
        return { outcome: optionId ? { outcome: "selected", optionId } : { outcome: "cancelled" } };
      })
      .onNotification("session/update", () => {})
      .connect({ readable: stream.readable, writable: sent.writable }).agent;
  }

  private learn(part: unknown): void {
    const { sessionId } = (part ?? {}) as { sessionId?: string };
    if (sessionId) this.known.add(sessionId);
  }

  private check(message: Message): void {
    const [definition, part] = message.method
      ? [definitionOf(message.method, false), message.params]
      : message.error
        ? ["Error", message.error]
        : [definitionOf(this.methods.get(message.id), true), message.result];
    if (!definition || !ajv.validate(`acp#/$defs/${definition}`, part)) {
      this.faults.push(`${ajv.errorsText()}: ${JSON.stringify(message)}`);
    }
    this.learn(message.result);
    if (message.method !== "session/update") return;
    const { sessionId, update } = message.params as acp.SessionNotification;
    if (!this.known.has(sessionId)) this.faults.push(`${update.sessionUpdate} came before its session`);
    this.updates.push(update);
  }

  initialize(): Promise<acp.InitializeResponse> {
    return this.agent.request("initialize", { protocolVersion: 1, clientCapabilities: {} });
  }

  async begin(mcpServers: acp.McpServer[] = []): Promise<string> {
    return (await this.agent.request("session/new", { cwd: this.world.dir, mcpServers })).sessionId;
  }

  /** Forgets the earlier updates, and takes one turn. */
  async prompt(sessionId: string, text: string, ...more: acp.ContentBlock[]): Promise<acp.StopReason> {
    this.updates = [];
    const prompt: acp.ContentBlock[] = [{ type: "text", text }, ...more];
    return (await this.agent.request("session/prompt", { sessionId, prompt })).stopReason;
  }

  all<Kind extends acp.SessionUpdate["sessionUpdate"]>(kind: Kind): Update<Kind>[] {
    return this.updates.filter((update): update is Update<Kind> => update.sessionUpdate === kind);
  }

  text(kind: "agent_message_chunk" | "agent_thought_chunk" | "user_message_chunk" = "agent_message_chunk"): string {
    return this.all(kind)
      .map(({ content }) => (content.type === "text" ? content.text : `<${content.type}>`))
      .join("");
  }

  /** Each tool call as its updates leave it. */
  calls(): acp.ToolCallUpdate[] {
    return this.all("tool_call").map((call) =>
      Object.assign({}, call, ...this.all("tool_call_update").filter((u) => u.toolCallId === call.toolCallId)),
    );
  }

  /** Closes the program's input, and returns its exit code. */
  leave(): Promise<number | null> {
    this.child.stdin.end();
    return this.exited;
  }
}
