import type { Page } from "@playwright/test";
import { configure, expectOutcome, input, state } from "./agent";
import { expect } from "./harness";
import { call, test } from "./ScriptedModel";

/** The median time from a key going down until the page has been laid out with its letter, in milliseconds. */
async function keyPress(page: Page): Promise<number> {
  await input(page).focus();
  const times = await page.evaluateHandle(() => {
    const list: number[] = [];
    let down = 0;
    addEventListener("keydown", () => (down = performance.now()), true);
    addEventListener("input", () => list.push(document.body.offsetHeight && performance.now() - down));
    return list;
  });
  await page.keyboard.type("the quick brown fox ".repeat(10), { delay: 20 });
  await input(page).clear();
  return times.evaluate((list) => list.toSorted((a, b) => a - b)[list.length >> 1] ?? 0);
}

test("a key press in a chat of 2,000 messages, beside an empty one", async ({ app, page, model }) => {
  const steps = Array.from({ length: 1000 }, (_, n) => ({
    text: `Step **${n}** looks at \`notes/${n}.txt\`.\n\n- one\n- two`,
    ...call("file_read", { filePath: `notes/${n}.txt` }),
  }));
  app.write(Object.fromEntries(steps.map((_, n) => [`notes/${n}.txt`, `note ${n}`])));
  configure(app, model);
  app.writeConfig({ ...app.readConfig(), agent: { maxSteps: 2000 } });
  await model.script(steps);
  await app.start();
  const empty = await keyPress(page);
  await state(page, "read the notes");
  await expect(() => expectOutcome(page, "Done")).toPass({ timeout: 180_000 });
  const long = await keyPress(page);
  console.log(
    `key press: ${empty.toFixed(2)} ms empty, ${long.toFixed(2)} ms long, ${(long / empty).toFixed(2)} times`,
  );
  expect(long / empty).toBeLessThanOrEqual(2);
});
