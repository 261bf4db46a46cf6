import { type ChildProcess, spawn } from "node:child_process";
import { join } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import { test as base, expect, type Page } from "@playwright/test";
import { out } from "./paths";
import { end, freePort, isRunning, startDisplay } from "./processes";
import { World } from "./World";

export { expect };

/** The real program, serving its page to the test's browser. */
export class App extends World {
  /** What the program printed. */
  log = "";
  private child?: ChildProcess;

  constructor(
    private readonly page: Page,
    display?: string,
  ) {
    super(display);
  }

  get running(): boolean {
    return this.child !== undefined && isRunning(this.child);
  }

  /** Starts the program with these arguments, by default on the workspace, and waits for its page. */
  async start(args = [this.dir]): Promise<void> {
    const address = `127.0.0.1:${await freePort()}`;
    const env = {
      ...this.env,
      devserver: address,
      assetdir: join(out, "assets"),
      loglevel: "Error",
      LOOPAGENT_BLANK_WINDOW: "1",
    };
    this.child = spawn(join(out, "loopagent"), args, { env, cwd: this.base, stdio: ["ignore", "pipe", "pipe"] });
    for (const stream of [this.child.stdout, this.child.stderr]) {
      stream?.on("data", (data) => {
        this.log += data;
      });
    }
    const answers = () =>
      fetch(`http://${address}/wails/assetdir`).then(
        ({ ok }) => ok,
        () => false,
      );
    await expect.poll(answers, { intervals: [40], message: "the program serves its page" }).toBe(true);
    await this.page.goto(`http://${address}/`);
    await expect(this.page.locator(".status-bar > [aria-haspopup=menu]").first()).toBeVisible(); // drawn after the rest
  }

  /** Kills the program as a crash would, and starts it again. */
  async restart(args?: string[]): Promise<void> {
    await this.stop("SIGKILL");
    await this.start(args);
  }

  async stop(signal?: NodeJS.Signals): Promise<void> {
    await end(this.child, signal);
  }
}

/** Wails' development client throws one error of its own on every load. */
const isOurs = (error: Error) => !error.stack?.includes("/wails/ipc.js") && error.name !== "Canceled";

export const test = base.extend<{ app: App }, { display: string | undefined }>({
  display: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const display = await startDisplay();
      await use(display.name);
      await display.stop();
    },
    { scope: "worker" },
  ],
  app: async ({ page, display }, use, info) => {
    const app = new App(page, display);
    const errors: string[] = [];
    page.on("pageerror", (error) => isOurs(error) && errors.push(error.stack || error.message));
    await use(app);
    const uncaught = [...errors];
    if (info.status !== info.expectedStatus) {
      await page.screenshot({ path: info.outputPath("last.png") }).catch(() => {});
      await info.attach("program output", { body: app.log });
    }
    await app.stop();
    app.remove();
    expect(uncaught, "uncaught errors in the page").toEqual([]);
  },
});

async function seriousFindings(page: Page, rules?: string[]): Promise<string[]> {
  const { violations } = await new AxeBuilder({ page })
    .setLegacyMode()
    .options({ iframes: false, resultTypes: ["violations"], runOnly: rules })
    .exclude(rules ? ".xterm-rows, .monaco-editor" : ".xterm-rows")
    .analyze();
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => `${id}: ${html.slice(0, 200)} ${failureSummary}`),
    );
}

/** Fails on any serious or critical finding of axe, in either theme. Previews and terminals show other people's content. */
export async function expectAccessible(page: Page): Promise<void> {
  const switchColours = () =>
    page.evaluate(() => {
      const { dataset } = document.documentElement;
      document.documentElement.toggleAttribute("data-other");
      dataset.theme = dataset.theme === "dark" ? "light" : "dark";
    });
  expect(await seriousFindings(page)).toEqual([]);
  // Only the style sheets are switched. Monaco keeps its own colours, and axe takes its canvas to lie under the panes below.
  await page.addStyleTag({
    content: "html[data-other] .monaco-editor-background { background: var(--bg) !important }",
  });
  await switchColours();
  expect(await seriousFindings(page, ["color-contrast"]), "in the other theme").toEqual([]);
  await switchColours();
}

/** Runs a command from the palette by its title. */
export async function runCommand(page: Page, title: string): Promise<void> {
  await page.keyboard.press("ControlOrMeta+Shift+P");
  await page.locator(".palette input").fill(`>${title}`);
  await page.getByRole("option", { name: title }).first().click();
}
