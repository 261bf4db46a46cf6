import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";

/** A workspace, a data folder and a home folder, all new, and the environment that points the program at them. */
export class World {
  readonly base = realpathSync(mkdtempSync(join(tmpdir(), "loopagent-")));
  readonly userHome = join(this.base, "user");
  readonly dir = join(this.userHome, "project");
  readonly home = join(this.base, "data");
  readonly env: NodeJS.ProcessEnv;

  constructor(display?: string) {
    for (const folder of [this.dir, this.home, join(this.base, "bin")]) mkdirSync(folder, { recursive: true });
    writeFileSync(join(this.userHome, ".bashrc"), "PS1='\\W $ '\n");
    // What would go to the desktop's browser or file manager is written down instead.
    for (const opener of ["xdg-open", "open"]) {
      writeFileSync(join(this.base, "bin", opener), `#!/bin/sh\necho "$@" >> "${this.base}/opened"\n`, { mode: 0o755 });
    }
    this.env = {
      PATH: `${join(this.base, "bin")}:${process.env.PATH}`,
      HOME: this.userHome,
      LOOPAGENT_HOME: this.home,
      LOOPAGENT_LOCAL_SERVERS: "", // look for no model server but those that a test starts
      DISPLAY: display,
      SHELL: "/bin/bash",
      TERM: "xterm",
      LANG: "C.UTF-8",
      NO_AT_BRIDGE: "1",
      DBUS_SESSION_BUS_ADDRESS: `unix:path=${this.base}/no-bus`,
    };
  }

  path(name: string): string {
    return resolve(this.dir, name);
  }

  /** Writes files into the workspace. */
  write(files: Record<string, string | Uint8Array>): void {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(this.path(name)), { recursive: true });
      writeFileSync(this.path(name), content);
    }
  }

  /** A file's text, or undefined if it does not exist. */
  read(name: string, encoding: BufferEncoding = "utf8"): string | undefined {
    return existsSync(this.path(name)) ? readFileSync(this.path(name), encoding) : undefined;
  }

  writeConfig(config: object): void {
    this.write({ [join(this.home, "config.json")]: JSON.stringify({ version: 1, ...config }) });
  }

  readConfig(): Record<string, Record<string, unknown> | undefined> {
    return JSON.parse(this.read(join(this.home, "config.json")) ?? "{}");
  }

  /** The addresses and folders that the program asked the desktop to open. */
  opened(): string[] {
    return (this.read(join(this.base, "opened")) ?? "").split("\n").filter(Boolean);
  }

  remove(): void {
    rmSync(this.base, { recursive: true, force: true, maxRetries: 5 });
  }
}
