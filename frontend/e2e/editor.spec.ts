import { readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { append, lines, open, tabs } from "./editing";
import { expect, expectAccessible, test } from "./harness";
import { repository } from "./paths";
import { freePort } from "./processes";

const picture = readFileSync(join(repository, "build/appicon.png"));

test("saving keeps the encoding and each line's end", async ({ app, page }) => {
  const gbk = "\xb6\xa9\xb5\xa5\xb5\xc4\xd7\xdc\xbd\xf0\xb6\xee\r\nb\nc\rd\r\n";
  app.write({ "a.txt": Buffer.from(gbk, "latin1") });
  await app.start();
  await open(page, "a.txt");
  await expect(lines(page)).toContainText("订单的总金额");
  await expect(page.getByRole("contentinfo")).toContainText("GBKCRLF");
  await append(page, "单\n");
  await expect(tabs(page)).toHaveText(["a.txtUnsaved"]);
  await expectAccessible(page);
  await page.keyboard.press("ControlOrMeta+S");
  await expect(tabs(page)).toHaveText(["a.txt"]);
  expect(app.read("a.txt", "latin1")).toBe(`${gbk}\xb5\xa5\r\n`);

  await append(page, "🙂");
  await page.keyboard.press("ControlOrMeta+S");
  await page.getByRole("button", { name: "Save as UTF-8" }).click();
  await expect.poll(() => app.read("a.txt")).toMatch(/^订单的总金额\r\n.*🙂$/s);
});

test("a file changed on disk reloads, or offers keep, reload and compare", async ({ app, page }) => {
  app.write({ "a.txt": "one" });
  await app.start();
  await open(page, "a.txt");
  await expect(lines(page)).toHaveText("one");
  app.write({ "a.txt": "two" });
  await expect(lines(page)).toHaveText("two");
  await expect(tabs(page)).toHaveText(["a.txt"]);

  await append(page, "-mine");
  app.write({ "a.txt": "three" });
  await page.keyboard.press("ControlOrMeta+S");
  await expect(page.getByText("a.txt was not saved")).toBeVisible();
  await page.getByRole("button", { name: "Compare" }).click();
  await expect(page.locator(".editor.original")).toContainText("three");
  await page.getByRole("button", { name: "Keep Mine" }).click();
  expect(app.read("a.txt")).toBe("three");
  await page.keyboard.press("ControlOrMeta+S");
  await expect.poll(() => app.read("a.txt")).toBe("two-mine");

  await append(page, "!");
  app.write({ "a.txt": "four" });
  await page.getByRole("button", { name: "Reload" }).click();
  await expect(lines(page)).toHaveText("four");
  rmSync(app.path("a.txt"));
  await page.getByRole("button", { name: "Save", exact: true }).click();
  await expect.poll(() => app.read("a.txt")).toBe("four");
});

test("unsaved edits survive a crash and a quit, until they are discarded", async ({ app, page }) => {
  const drafts = () =>
    readdirSync(app.home, { recursive: true, encoding: "utf8" }).filter((name) => /drafts.\w+\.json/.test(name));
  app.write({ "a.txt": "saved" });
  await app.start();
  await open(page, "a.txt");
  await append(page, "-crash");
  await expect.poll(drafts).toHaveLength(1);
  await app.restart();
  await expect(lines(page)).toHaveText("saved-crash");

  await append(page, "-quit");
  await page.keyboard.press("ControlOrMeta+Q");
  await expect.poll(() => app.running).toBe(false);
  app.write({ "a.txt": "changed meanwhile" });
  await app.start();
  await expect(lines(page)).toHaveText("saved-crash-quit");
  await expect(page.getByRole("button", { name: "Keep Mine" })).toBeVisible();

  await page.keyboard.press("ControlOrMeta+W");
  await page.getByRole("button", { name: "Don't Save" }).click();
  await expect.poll(drafts).toHaveLength(0);
  expect(app.read("a.txt")).toBe("changed meanwhile");
});

test("tabs cycle, reorder, scroll and close in groups", async ({ app, page }) => {
  const more = Array.from({ length: 8 }, (_, n) => `a-rather-long-name-${n}`);
  app.write(Object.fromEntries(["a", "b", "c", ...more].map((name) => [name, name])));
  await app.start();
  for (const name of ["a", "b", "c"]) await open(page, name);
  await page.keyboard.press("Control+Tab");
  await expect(lines(page)).toHaveText("a");
  await tabs(page).nth(2).dragTo(tabs(page).first());
  await expect(tabs(page)).toHaveText(["c", "a", "b"]);
  for (const name of more) await open(page, name);
  await expect(tabs(page).first()).not.toBeInViewport();
  await page.getByRole("tab", { name: more[7] }).hover();
  await page.mouse.wheel(0, -3000);
  await expect(tabs(page).first()).toBeInViewport();
  for (const [index, action, left] of [
    [1, "Close to the Right", ["c", "a"]],
    [0, "Close Others", ["c"]],
    [0, "Close All", []],
  ] as const) {
    await tabs(page).nth(index).click({ button: "right" });
    await page.getByRole("menuitem", { name: action }).click();
    await expect(tabs(page)).toHaveText([...left]);
  }
});

test("images display, and binary and huge files get a notice", async ({ app, page }) => {
  app.write({ "chart.png": picture, "blob.bin": new Uint8Array(100), "huge.log": "a line\n".repeat(2_000_000) });
  await app.start();
  await open(page, "chart.png");
  await expect(page.getByText("256 × 256")).toBeVisible();
  await open(page, "blob.bin");
  await expect(page.getByText("This is a binary file")).toBeVisible();
  await open(page, "huge.log");
  await expect(page.getByText("This file is too large to open")).toBeVisible();
  await expectAccessible(page);
});

test("previews run no script, load nothing remote, and send links to the system's browser", async ({ app, page }) => {
  const requests: string[] = [];
  const port = await freePort();
  const server = createServer((request, response) => response.end(String(requests.push(request.url ?? ""))))
    .listen(port, "127.0.0.1")
    .unref();
  const remote = `http://127.0.0.1:${port}`;
  const mark = "document.body.append('script ran')";
  app.write({
    "logo.png": picture,
    "site.css": `h1 { color: rgb(1, 2, 3); background: url(${remote}/css.png) }`,
    "a.md": `# Title\n\n![far](${remote}/md.png) ![near](logo.png) [site](${remote}/md) [odd](javascript:alert(1)) [page](a.html)\n\n<img src=x onerror="${mark}">\n\n\`\`\`go\nfunc main() {}\n\`\`\``,
    "a.html": `<link rel=stylesheet href=site.css><meta http-equiv=refresh content="0;url=${remote}/moved"><h1>Page</h1><script>${mark}</script>
      <img src="${remote}/html.png" onerror="${mark}"><img alt=near src=logo.png><iframe src="${remote}/frame"></iframe><a href="${remote}/html">site</a>`,
  });
  await app.start();
  await open(page, "a.md");
  await page.getByRole("button", { name: "Split" }).click();
  await append(page, "\n\nlive");
  const article = page.getByRole("article");
  await expect(article).toContainText("live");
  await expect(article.getByRole("img", { name: "near" })).toHaveJSProperty("naturalWidth", 256);
  await expect(article.locator(".hljs-keyword")).toHaveText("func");
  await expect(article.locator("[onerror]")).toHaveCount(0);
  await expect(article.getByRole("link")).toHaveText(["far", "site", "page"]);
  await expectAccessible(page);
  await article.getByRole("link", { name: "site" }).click();
  await article.getByRole("link", { name: "page" }).click();

  await expect(page.getByRole("tab", { name: "a.html" })).toBeVisible();
  await page.getByRole("button", { name: "Preview" }).click();
  const frame = page.frameLocator("iframe");
  await expect(frame.getByRole("heading")).toHaveCSS("color", "rgb(1, 2, 3)");
  await expect(frame.getByAltText("near")).toHaveJSProperty("naturalWidth", 256);
  await frame.getByRole("link").click();
  await expect.poll(() => app.opened().sort()).toEqual([`${remote}/html`, `${remote}/md`]);
  await expect(frame.locator("body")).not.toContainText("script ran");
  expect(await frame.locator("body").evaluate(() => [origin, "go" in window])).toEqual(["null", false]);
  expect(requests).toEqual([]);
  server.close();
});

test("the editor's menu cuts, pastes and comments, and words are completed", async ({ app, page }) => {
  app.write({ "a.py": "subtotal" });
  await app.start();
  await open(page, "a.py");
  const choose = async (name: string) => {
    await lines(page).click({ button: "right", position: { x: 4, y: 8 } });
    await page.getByRole("menuitem", { name }).click();
  };
  await lines(page).click();
  await page.keyboard.press("ControlOrMeta+A");
  await choose("Cut");
  await expect(lines(page)).toHaveText("");
  await choose("Paste");
  await expect(lines(page)).toHaveText("subtotal");
  await page.keyboard.insertText(" + subt");
  await page.keyboard.press("Control+Space");
  await expect(page.locator(".suggest-widget.visible .focused")).toContainText("subtotal");
  await page.keyboard.press("Tab");
  await expect(lines(page)).toHaveText("subtotal + subtotal");
  await choose("Toggle Comment");
  await expect(lines(page)).toHaveText("# subtotal + subtotal");
});
