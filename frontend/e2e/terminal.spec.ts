import type { Page } from "@playwright/test";
import { configure, expectOutcome, input, state } from "./agent";
import { expect, expectAccessible, runCommand } from "./harness";
import { freePort } from "./processes";
import { test } from "./ScriptedModel";

const screen = (page: Page) => page.locator(".xterm-rows");

async function enter(page: Page, line: string) {
  await page.keyboard.insertText(line);
  await page.keyboard.press("Enter");
}

async function focusPrompt(page: Page) {
  await expect(screen(page)).toContainText("project $");
  await page.locator(".xterm").click();
}

test("typing arrives in order, wide characters take two cells, and the size follows the panel", async ({
  app,
  page,
}) => {
  await app.start();
  await focusPrompt(page);
  const text = "the-quick-brown-fox-0123456789".repeat(4);
  await page.keyboard.type(`echo ${text} > typed\n`);
  await expect.poll(() => app.read("typed")).toBe(`${text}\n`);
  await enter(page, String.raw`printf '\r中文🙂\e[6n'; read -sdR at; echo; echo "column=$(echo $at | cut -d';' -f2)"`);
  await expect(screen(page)).toContainText("column=7");
  await enter(page, "stty size > before");
  await expect.poll(() => app.read("before")).toMatch(/\d+ \d+/);
  await page.getByRole("button", { name: "Hide Chat" }).click();
  await focusPrompt(page);
  await enter(page, `until [ "$(stty size)" != "$(cat before)" ]; do sleep 0.1; done; echo re$((1+1))sized`);
  await expect(screen(page)).toContainText("re2sized");
});

test("vim and top work, and Ctrl+C ends a flood", async ({ app, page }) => {
  await app.start();
  await focusPrompt(page);
  await enter(page, "vim -u NONE -N note.txt");
  await expect(screen(page)).toContainText("[New]");
  await page.keyboard.type("ihello wrong");
  await page.keyboard.press("Control+W"); // vim's key here, not Close Tab
  await page.keyboard.type("vim");
  await page.keyboard.press("Escape");
  await page.keyboard.type(":wq\n");
  await expect.poll(() => app.read("note.txt")).toBe("hello vim\n");
  await enter(page, "top; clear; yes flood$((6*7))");
  await expect(screen(page)).toContainText("PID");
  await page.keyboard.press("q");
  await expect(screen(page)).toContainText("flood42");
  await page.keyboard.press("Control+C");
  await expect(screen(page)).toContainText("project $");
});

test("output is searched, copied and pasted, and its links open outside", async ({ app, page }) => {
  await app.start();
  await focusPrompt(page);
  await enter(page, "clear; echo http://127.0.0.1:9/$((6*7)); echo mark$((1+1)) mark$((1+1))");
  await expect(screen(page)).toContainText("mark2 mark2");
  const box = await page.locator(".xterm-screen").boundingBox();
  await expect(async () => {
    await page.mouse.move((box?.x ?? 0) + 20, (box?.y ?? 0) + 8);
    await page.mouse.click((box?.x ?? 0) + 40, (box?.y ?? 0) + 8);
    expect(app.opened()).toContain("http://127.0.0.1:9/42");
  }).toPass();
  await page.getByRole("button", { name: "Find", exact: true }).click();
  await page.getByRole("textbox", { name: "Find" }).fill("mark2");
  await expect(page.getByText("1/2")).toBeVisible();
  await expectAccessible(page);
  await page.locator(".xterm-helper-textarea").focus();
  await page.keyboard.press("Control+Shift+C");
  await page.keyboard.type("echo pasted-");
  await page.keyboard.press("Control+Shift+V");
  await expect(screen(page)).toContainText("pasted-mark2");
});

test("a REPL opens in its own tab, and the Processes tab stops it", async ({ app, page }) => {
  await app.start();
  await page.getByRole("button", { name: "Choose a shell or REPL" }).click();
  await page.getByRole("menuitem", { name: "Python" }).click();
  await expect(screen(page)).toContainText(">>>");
  await enter(page, "6 * 70");
  await expect(screen(page)).toContainText("420");
  await page.getByRole("tab", { name: "Processes" }).click();
  const python = page.getByRole("row").filter({ hasText: "python" });
  await expect(python).toContainText(/\d+%[\d.]+ MB/);
  await expectAccessible(page);
  await python.getByRole("button", { name: "Stop" }).click();
  await expect(python).toHaveCount(0);
  await page.getByRole("tab", { name: "python" }).click();
  await expect(page.getByText("The program was stopped.")).toBeVisible();
  await page.getByRole("tab", { name: "bash" }).click();
  await focusPrompt(page);
  await enter(page, "exit 0");
  await expect(page.getByRole("tab", { name: "bash" })).toHaveCount(0);
});

for (const ending of ["Stop", "another workspace", "quitting", "a crash"]) {
  test(`a server that ignores the hang-up is named, and ends with ${ending}`, async ({ app, page }) => {
    const port = await freePort();
    const serves = () => fetch(`http://127.0.0.1:${port}`).then(Boolean, () => false);
    await app.start();
    await focusPrompt(page);
    await enter(page, `nohup python3 -m http.server -b 127.0.0.1 ${port} &`);
    await expect.poll(serves).toBe(true);
    await page.getByRole("tab", { name: "Processes" }).click();
    const row = page.getByRole("row").filter({ hasText: "python3 -m http.server" });
    await expect(row).toBeVisible();
    if (ending === "Stop") await row.getByRole("button", { name: "Stop" }).click();
    else if (ending === "quitting") await page.keyboard.press("ControlOrMeta+Q");
    else if (ending === "a crash") await app.stop("SIGKILL");
    else {
      await runCommand(page, "Close Folder");
      await expect(page.getByRole("dialog")).toContainText("python3 -m http.server");
      await expectAccessible(page);
      await page.getByRole("button", { name: "Cancel" }).click();
      expect(await serves()).toBe(true);
      await runCommand(page, "Close Folder");
      await page.getByRole("button", { name: "Stop and Continue" }).click();
    }
    await expect.poll(serves).toBe(false);
  });
}

test("every tab is in sight in a small window, and the keyboard passes and closes them", async ({ app, page }) => {
  await page.setViewportSize({ width: 1024, height: 700 });
  app.write({ "a.txt": "" });
  await app.start();
  await page.getByRole("treeitem", { name: "a.txt" }).click();
  const tabs = page.getByRole("tablist", { name: "Terminals" }).getByRole("tab");
  for (const count of [2, 3, 4]) {
    await page.getByRole("button", { name: "New terminal" }).click();
    await expect(tabs.filter({ hasText: "bash" })).toHaveCount(count);
  }
  for (const tab of await tabs.all()) await expect(tab).toBeInViewport({ ratio: 0.95 });
  await expectAccessible(page);
  await tabs.first().focus();
  for (const at of [1, 2, 3, 4, 5, 0]) {
    await page.keyboard.press("ArrowRight");
    await expect(tabs.nth(at)).toHaveAttribute("aria-selected", "true");
    await expect(tabs.nth(at)).toBeFocused();
  }
  await page.keyboard.press("Enter");
  await expect(page.locator(".xterm-helper-textarea")).toBeFocused();
  await page.keyboard.press("Control+Shift+F");
  await page.getByRole("textbox", { name: "Find" }).press("Control+Shift+W");
  await expect(tabs).toHaveCount(5);
  await expect(page.getByRole("tab", { name: "a.txt" })).toBeVisible();
});

test("one key adds the last command's output, or the selection, to the chat", async ({ app, page, model }) => {
  configure(app, model);
  await app.start();
  await focusPrompt(page);
  await enter(page, "echo earlier$((1+1))");
  await expect(screen(page)).toContainText("earlier2");
  await enter(page, "seq -f 'row%g.' 200");
  await expect(screen(page)).toContainText("row200.");
  await page.keyboard.press("ControlOrMeta+Shift+A");
  await expect(input(page)).toBeFocused();
  await expect(page.locator(".chip")).toHaveText(/^bash: project \$ seq/);
  await expectAccessible(page);
  await state(page, "Why?");
  await expectOutcome(page, "Done");
  expect(await model.news()).toMatch(/row1\.\s+row2\..*row200\./s);
  expect(await model.news()).not.toContain("earlier");

  await page.locator(".xterm-screen").dblclick({ position: { x: 12, y: 8 } });
  await page.keyboard.press("ControlOrMeta+Shift+A");
  await expect(page.getByRole("button", { name: /^Remove bash: row\d+\.$/ })).toBeVisible();
});

test("the paths of files that exist are links, for the mouse and the keyboard", async ({ app, page }) => {
  app.write({ "src/a.py": "pass\n".repeat(9), "src/b.py": "pass\n".repeat(9) });
  await app.start();
  await focusPrompt(page);
  await enter(page, String.raw`cd src; clear; printf '错误错误错误 %s\n' a.py:3:2 gone.py:1 src/b.py:7; echo $((6*7))`);
  await expect(screen(page)).toContainText("42");
  const box = await page.locator(".xterm-screen").boundingBox();
  await expect(async () => {
    await page.mouse.move((box?.x ?? 0) + 20, (box?.y ?? 0) + 8);
    await page.mouse.click((box?.x ?? 0) + 150, (box?.y ?? 0) + 8);
    await expect(page.getByRole("tab", { name: "a.py" })).toBeVisible({ timeout: 1000 });
  }).toPass();
  await expect(page.getByRole("contentinfo")).toContainText("Ln 3, Col 2");

  await page.locator(".xterm-helper-textarea").press("ControlOrMeta+Shift+O");
  await expect(page.getByRole("option")).toHaveText(["src/b.py:7", "src/a.py:3:2"]);
  await expectAccessible(page);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("contentinfo")).toContainText("Ln 7");
});
