import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { test } from "./Desktop";
import { repository } from "./paths";
import { end, isRunning, serve } from "./processes";

test("the production window edits a file, runs a command, and comes back at its size", async ({ desktop }) => {
  desktop.write({ "note.txt": "" });
  let program = desktop.launch();
  const id = await desktop.window();
  desktop.key("ctrl+grave");
  await desktop.command("echo $((6*7)) > answer", "answer");
  expect(desktop.read("answer")).toBe("42\n");
  await desktop.edit("note.txt");

  desktop.run("xdotool", "windowsize", "--sync", id, "1100", "720");
  desktop.key("alt+F4"); // this desktop has no tray, so closing quits
  await expect.poll(() => isRunning(program)).toBe(false);
  expect(program.exitCode).toBe(0);
  program = desktop.launch([]);
  expect(desktop.run("xdotool", "getwindowgeometry", await desktop.window())).toContain("1100x720");
});

test("the tray hides, shows and quits, a second launch raises the window, and the desktop gets notifications", async ({
  desktop,
}) => {
  const testhost = join(desktop.base, "testhost");
  execFileSync("go", ["build", "-o", testhost, "./backend/front/window/tray/testhost"], { cwd: repository });
  const { child: host } = await serve(testhost, [], desktop.env);
  try {
    const registered = once(host.stdout ?? host, "data");
    desktop.spawn("dunst");
    desktop.writeConfig({ window: { closeToTray: true } });
    const program = desktop.launch();
    const id = await desktop.window();
    const icon = String(await registered)
      .trim()
      .split("\n")[0];
    const menu = (method: string, ...args: string[]) =>
      desktop.run(
        "dbus-send",
        "--print-reply",
        `--dest=${icon}`,
        "/StatusNotifierItem/menu",
        `com.canonical.dbusmenu.${method}`,
        ...args,
      );
    const click = async (label: string) => {
      const item = () =>
        new RegExp(`struct \\{\\s+int32 (\\d+)(?:(?!struct)[^])*"${label}"`).exec(
          menu("GetLayout", "int32:0", "int32:-1", "array:string:"),
        )?.[1];
      await expect.poll(item).toBeDefined();
      menu("Event", `int32:${item()}`, "string:clicked", "variant:string:", "uint32:0");
    };

    desktop.key("alt+F4");
    await desktop.hidden(id);
    await click("Show Loop Agent");
    await desktop.window();
    await click("Hide to Tray");
    await desktop.hidden(id);
    expect(await once(desktop.launch([]), "exit")).toEqual([0, null]);

    await desktop.window();
    desktop.run("xdotool", "windowminimize", id);
    await desktop.hidden(id);
    await click("Show Loop Agent");
    await desktop.window();

    await expect(async () => {
      desktop.key("Escape", "ctrl+comma", "End", "Up", "Tab", "Tab", "space"); // Settings, Notifications, Send a test
      desktop.run("dunstctl", "close-all");
      expect(desktop.run("dunstctl", "history")).toContain("This is how a notification looks.");
    }).toPass({ timeout: 30_000 });

    await click("Quit");
    await expect.poll(() => isRunning(program)).toBe(false);

    const again = desktop.launch();
    await desktop.window();
    await end(again);
    expect(again.exitCode, "a request to end does not just hide it").toBe(0);
  } finally {
    await end(host);
  }
});
