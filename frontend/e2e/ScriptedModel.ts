import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test as base, expect } from "./harness";
import { out, repository } from "./paths";
import { end, serve } from "./processes";

/** One reply. The fields are those of Step in backend/model/llm/scripted. */
export interface Step {
  text?: string;
  reasoning?: string;
  calls?: { name: string; args: object }[];
  status?: number;
  body?: string;
  headers?: Record<string, string>;
  hold?: string;
  holdAfter?: number;
}

export const say = (text: string): Step => ({ text });
export const call = (name: string, args: object = {}): Step => ({ calls: [{ name, args }] });
export const shell = (command: string, more = {}) => call("command_execute", { command, ...more });

interface Log {
  requests?: { text: string; news: string; body: unknown }[];
  faults?: string[];
}

/** The scripted model of backend/model/llm/scripted, on loopback. */
export class ScriptedModel {
  private constructor(
    readonly url: string,
    readonly stop: () => Promise<void>,
  ) {}

  private static program?: string;

  static async start(): Promise<ScriptedModel> {
    if (!ScriptedModel.program) {
      ScriptedModel.program = join(out, "scriptedmodel");
      execFileSync("go", ["build", "-o", ScriptedModel.program, "./backend/model/llm/scripted/scriptedmodel"], {
        cwd: repository,
      });
    }
    const { child, line } = await serve(ScriptedModel.program, []);
    return new ScriptedModel(line, () => end(child));
  }

  private async post(path: string, body?: object): Promise<void> {
    const response = await fetch(`${this.url}/control/${path}`, { method: "POST", body: JSON.stringify(body) });
    expect(response.ok, await response.text()).toBe(true);
  }

  /** Starts a script afresh. After its steps the model says "Done.", unless `more` gives a `then`. */
  script(steps: Step[], more: object = {}): Promise<void> {
    return this.post("script", { steps, ...more });
  }

  release(hold: string): Promise<void> {
    return this.post(`release/${hold}`);
  }

  async log(): Promise<Required<Log>> {
    const { requests, faults } = (await (await fetch(`${this.url}/control/requests`)).json()) as Log;
    return { requests: requests ?? [], faults: faults ?? [] };
  }

  /** What the model was told just before request `index`; the last, by default. */
  async news(index = -1): Promise<string> {
    return (await this.log()).requests.at(index)?.news ?? "";
  }

  /** Its entry in config.json. */
  saved(name: string, more: object = {}): object {
    return { name, provider: "custom", baseUrl: `${this.url}/v1`, model: "scripted", ...more };
  }
}

export const test = base.extend<{ model: ScriptedModel }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  model: async ({}, use) => {
    const model = await ScriptedModel.start();
    await use(model);
    const { faults } = await model.log();
    await model.stop();
    expect(faults, "requests that a real service would refuse").toEqual([]);
  },
});
