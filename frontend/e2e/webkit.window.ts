import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { type Desktop, test } from "./Desktop";
import { PacedModel } from "./PacedModel";

/** What the page has stored of a part of the window. */
function saved(desktop: Desktop, part: string) {
  const folder = join(desktop.home, "window");
  const view = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => /views.*\.json$/.test(name))
    .map((name) => JSON.parse(desktop.read(join(folder, name)) ?? "").value)
    .find(({ key }) => key === part);
  return view && JSON.parse(view.value).value;
}

test("a tab is dragged past another, and the very next press drags a divider", async ({ desktop }) => {
  desktop.write({ "first.txt": "", "second.txt": "" });
  desktop.launch();
  await desktop.window();
  for (const name of ["first.txt", "second.txt"]) await desktop.edit(name);
  desktop.drag(330, 450, 18);
  await expect.poll(() => saved(desktop, "editor").tabs[0].path).toBe("second.txt");
  desktop.drag(280, 400, 200);
  await expect.poll(() => saved(desktop, "panels")?.explorer.size).toBeGreaterThan(380);
});

test("the keys follow to the other of two editors", async ({ desktop }) => {
  desktop.write({ "first.txt": "", "second.txt": "" });
  desktop.launch();
  await desktop.window();
  await desktop.edit("first.txt");
  desktop.key("ctrl+backslash");
  await desktop.edit("second.txt");
  desktop.key("ctrl+2");
  await expect(() => {
    desktop.key("x", "ctrl+alt+s");
    expect(desktop.read("first.txt")).toContain("x");
  }).toPass({ timeout: 20_000 });
});

test("a growing chat is followed until the person scrolls up, and its text is copied to the terminal", async ({
  desktop,
}) => {
  const model = new PacedModel();
  desktop.writeConfig(await model.start());
  let written = 0;
  const write = (lines: number) => {
    for (let n = 0; n < lines; n++) model.write({ content: `- line${++written}\n` });
  };
  const place = [1130, 600] as const;
  let copies = 0;
  /** The number of the line at `place`, by way of the clipboard and the shell. */
  const lineShown = async () => {
    const file = `copy${++copies}`;
    const lower = (copies % 2) * 10; // one of the two may lie between lines
    desktop.point(place[0], place[1] + lower, "click", "--repeat", "2", "--delay", "40", "1");
    desktop.key("ctrl+c");
    desktop.point(700, 800, "click", "1");
    desktop.key("ctrl+u");
    desktop.run("xdotool", "type", `echo >${file} `);
    desktop.key("ctrl+shift+v");
    await expect(() => {
      desktop.key("Return");
      expect(desktop.read(file)).toBeDefined();
    }).toPass({ timeout: 5000 });
    return Number(/line(\d+)/.exec(desktop.read(file) ?? "")?.[1]);
  };
  const expectLine = (holds: (line: number) => boolean) =>
    expect(async () => expect(holds(await lineShown())).toBe(true)).toPass({ timeout: 60_000 });
  try {
    desktop.launch();
    await desktop.window();
    desktop.key("ctrl+grave");
    await desktop.command("echo up > ready", "ready");
    desktop.key("ctrl+shift+e", "ctrl+i"); // in the terminal, Ctrl+I is the shell's
    desktop.enter("Count.");
    await expect.poll(() => model.asked).toBe(true);
    for (const lines of [100, 50]) {
      write(lines);
      await expectLine((line) => line > written - 15);
    }
    desktop.point(...place, "click", "--repeat", "6", "4");
    await expectLine((line) => line < written - 15);
    const left = written;
    write(100);
    for (let look = 0; look < 2; look++) await expectLine((line) => line < left);
  } finally {
    model.stop();
  }
});
