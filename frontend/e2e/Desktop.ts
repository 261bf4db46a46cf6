import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test as base, expect } from "@playwright/test";
import { productionProgram } from "./paths";
import { end, serve, startDisplay } from "./processes";
import { World } from "./World";

/** A bus that starts no services by itself, so that nothing outlives the test. */
const busConfig = (socket: string) => `<busconfig><type>session</type><listen>unix:path=${socket}</listen>
<policy context="default"><allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/></policy></busconfig>`;

/** A Linux desktop of our own, with a window manager and a session bus, to run the production program on. */
export class Desktop extends World {
  private readonly children: ChildProcess[] = [];

  async boot(): Promise<void> {
    const config = join(this.base, "bus.conf");
    this.write({ [config]: busConfig(join(this.base, "bus")) });
    const bus = await serve("dbus-daemon", [`--config-file=${config}`, "--print-address", "--nofork"]);
    this.children.push(bus.child);
    this.env.DBUS_SESSION_BUS_ADDRESS = bus.line;
    this.spawn("openbox");
    await expect.poll(() => this.run("xdotool", "get_num_desktops")).toMatch(/\d/);
  }

  spawn(program: string, args: string[] = [], env = {}): ChildProcess {
    const child = spawn(program, args, { env: { ...this.env, ...env }, stdio: "ignore" });
    this.children.push(child);
    return child;
  }

  launch(args = [this.dir], env = {}): ChildProcess {
    return this.spawn(productionProgram, args, env);
  }

  run(program: string, ...args: string[]): string {
    return spawnSync(program, args, { env: this.env, encoding: "utf8" }).stdout.trim();
  }

  /** Waits until the window that the page has titled takes the keys, and returns its id. */
  async window(): Promise<string> {
    // A search of all windows would do too, but it fails whenever one of them closes meanwhile.
    const title = () => this.run("xdotool", "getactivewindow", "getwindowname");
    await expect.poll(title, { intervals: [15], timeout: 60_000 }).toMatch(/ - Loop Agent$/);
    return this.run("xdotool", "getactivewindow");
  }

  /** Waits until a window has left the screen and the task bar. */
  async hidden(id: string): Promise<void> {
    await expect.poll(() => this.run("xdotool", "get_desktop_for_window", id)).not.toMatch(/^\d/);
  }

  key(...keys: string[]): void {
    this.run("xdotool", "key", "--delay", "60", ...keys);
  }

  /** Moves the pointer to a place in the active window, then runs more of xdotool's commands. */
  point(x: number, y: number, ...then: string[]): void {
    const window = this.run("xdotool", "getactivewindow");
    this.run("xdotool", "mousemove", "--window", window, String(x), String(y), "sleep", "0.1", ...then);
  }

  /** Drags sideways, in steps as a hand does. */
  drag(from: number, to: number, y: number): void {
    this.point(from, y, "mousedown", "1");
    for (let step = 1; step <= 6; step++) this.point(Math.round(from + ((to - from) * step) / 6), y);
    this.point(to, y + 1, "mouseup", "1");
  }

  enter(line: string): void {
    this.run("xdotool", "type", "--delay", "25", line);
    this.key("Return");
  }

  /** Types a line into the focused terminal until it has made `file`: keys pressed before the shell is up go nowhere. */
  async command(line: string, file: string): Promise<void> {
    await expect(async () => {
      this.key("ctrl+u");
      this.enter(line);
      await expect.poll(() => this.read(file), { timeout: 3000 }).toBeTruthy();
    }).toPass({ timeout: 60_000 });
  }

  /** Opens a file by quick open, then types into it and saves until that shows on disk. */
  async edit(name: string): Promise<void> {
    const before = this.read(name);
    const typeAndSave = async () => {
      this.key("0", "ctrl+s");
      await expect.poll(() => this.read(name), { timeout: 1000 }).not.toBe(before);
    };
    await expect(async () => {
      this.key("Escape", "ctrl+shift+e", "ctrl+p");
      this.enter(name);
      await expect(typeAndSave).toPass({ timeout: 10_000 });
    }).toPass({ timeout: 60_000 });
  }

  /** A process and all below it. */
  private family(pid: number): number[] {
    const children = readdirSync(`/proc/${pid}/task`).flatMap((task) =>
      readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").split(" ").filter(Boolean),
    );
    return [pid, ...children.flatMap((child) => this.family(Number(child)))];
  }

  /** The proportional set size of a process and all below it, in MB. */
  memory(pid = 0): number {
    const own = (id: number) =>
      Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${id}/smaps_rollup`, "utf8"))?.[1] ?? 0);
    return this.family(pid).reduce((sum, id) => sum + own(id) / 1024, 0);
  }

  /** The processor time that a process and all below it have taken, in hundredths of a second. */
  ticks(pid = 0): number {
    const own = (id: number) => readFileSync(`/proc/${id}/stat`, "utf8").split(") ")[1]?.split(" ").slice(11, 13) ?? [];
    return this.family(pid)
      .flatMap(own)
      .reduce((sum, ticks) => sum + Number(ticks), 0);
  }

  async shutDown(): Promise<void> {
    for (const child of this.children.toReversed()) await end(child);
    this.remove();
  }
}

export const test = base.extend<{ desktop: Desktop }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  desktop: async ({}, use) => {
    base.skip(process.platform !== "linux", "the native window is driven through X11");
    const display = await startDisplay();
    const desktop = new Desktop(display.name);
    try {
      await desktop.boot();
      await use(desktop);
    } finally {
      await desktop.shutDown();
      await display.stop();
    }
  },
});
