import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { expect } from "@playwright/test";
import { type Desktop, test } from "./Desktop";
import { PacedModel } from "./PacedModel";
import { repository } from "./paths";
import { end } from "./processes";

/** How long the program is left alone before its memory counts as at rest. */
const settle = 10_000;

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;

function report(name: string, value: number, unit: string, limit?: number) {
  console.log(`${name}: ${value.toFixed(value < 10 ? 2 : 0)} ${unit}${limit ? ` (at most ${limit})` : ""}`);
  if (limit) expect.soft(value, name).toBeLessThanOrEqual(limit);
}

/** Starts a measure of probe.py in the focused terminal, and returns the function that waits for its result. */
async function probe(desktop: Desktop, name: string): Promise<() => Promise<Record<string, number | undefined>>> {
  desktop.write({ "probe.py": readFileSync(join(import.meta.dirname, "probe.py")) });
  await desktop.command(`python3 probe.py ${name}`, `${name}.started`);
  return async () => {
    await expect.poll(() => desktop.read(`${name}.json`), { timeout: 600_000 }).toBeDefined();
    return JSON.parse(desktop.read(`${name}.json`) ?? "");
  };
}

test("start-up beside an empty page", async ({ desktop }) => {
  const times = { blank: [] as number[], full: [] as number[] };
  for (let round = 0; round < 21; round++) {
    for (const kind of ["blank", "full"] as const) {
      const start = performance.now();
      const program = desktop.launch([desktop.dir], kind === "blank" ? { LOOPAGENT_BLANK_WINDOW: "1" } : {});
      await desktop.window();
      times[kind].push(performance.now() - start);
      await end(program);
    }
  }
  report("empty page", median(times.blank), "ms");
  report("workbench", median(times.full), "ms");
  report("ready", median(times.full) / median(times.blank), "times the empty page", 1.5);
});

test("memory", async ({ desktop }) => {
  const names = [
    "app.go",
    "docs/frontend.md",
    "frontend/package.json",
    "frontend/src/app/Layout.tsx",
    "frontend/src/ui/controls.css",
  ];
  desktop.write(Object.fromEntries(names.map((name) => [name, readFileSync(join(repository, name))])));
  const blank = desktop.launch([desktop.dir], { LOOPAGENT_BLANK_WINDOW: "1" });
  await desktop.window();
  await pause(settle);
  report("empty page", desktop.memory(blank.pid), "MB");
  await end(blank);
  const program = desktop.launch();
  await desktop.window();
  await pause(settle);
  report("at rest", desktop.memory(program.pid), "MB", 290);
  for (const name of names) await desktop.edit(name);
  await pause(settle);
  report("with five files open", desktop.memory(program.pid), "MB", 400);
});

test("processor time during a reply", async ({ desktop }) => {
  const model = new PacedModel();
  desktop.writeConfig(await model.start());
  const program = desktop.launch();
  await desktop.window();
  await pause(settle);
  const share = async (everyFiftieth?: () => void) => {
    const [seconds, before] = [20, desktop.ticks(program.pid)];
    const timer = everyFiftieth && setInterval(everyFiftieth, 20);
    await pause(seconds * 1000);
    clearInterval(timer);
    return (desktop.ticks(program.pid) - before) / seconds;
  };
  const manual = ["architecture", "frontend"].map((name) => readFileSync(join(repository, `docs/${name}.md`), "utf8"));
  const tokens = manual.join("").match(/.{1,4}/gs) ?? [];
  try {
    desktop.key("ctrl+i");
    desktop.enter("Explain.");
    await expect.poll(() => model.asked).toBe(true);
    await pause(1000);
    report("while the model thinks", await share(), "% of a core", 5);
    report(
      "while its thinking streams",
      await share(() => model.write({ reasoning_content: tokens.pop() ?? "" })),
      "% of a core",
      30,
    );
    report("while text streams", await share(() => model.write({ content: tokens.shift() ?? "" })), "% of a core", 30);
  } finally {
    model.stop();
  }
});

test("a flood through the terminal", async ({ desktop }) => {
  desktop.launch();
  await desktop.window();
  desktop.key("ctrl+grave");
  const { seconds = 0, wrong } = await (await probe(desktop, "flood"))();
  report("200 MB", seconds, "s");
  expect(wrong, "blocks after which characters were missing").toBe(0);

  const interrupted = await probe(desktop, "interrupt");
  await pause(2000);
  const pressed = Date.now();
  desktop.run("xdotool", "key", "ctrl+c");
  report("Ctrl+C in a flood, until the screen has caught up", ((await interrupted()).at ?? 0) - pressed, "ms");
});

test("a folder of 50,000 files", async ({ desktop }) => {
  desktop.write(Object.fromEntries(Array.from({ length: 50_000 }, (_, n) => [`many/f${n}.txt`, ""])));
  desktop.launch();
  await desktop.window();
  desktop.key("ctrl+grave");
  const stalled = await probe(desktop, "stall");
  desktop.key("ctrl+shift+e", "Home", "Right");
  await pause(3000);
  desktop.key("Down", "Next", "Next", "Home", "Down", "ctrl+d"); // page down twice, then duplicate the first file
  await expect.poll(() => desktop.read("many/f0 copy.txt")).toBe("");
  await pause(2000);
  desktop.write({ stop: "" });
  report("longest stall of the page", (await stalled()).ms ?? 0, "ms");
});
