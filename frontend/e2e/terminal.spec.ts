import type { Page } from "@playwright/test";
import { expect, expectAccessible, test } from "./harness";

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
