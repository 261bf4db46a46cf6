import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { expect, expectAccessible, test } from "./harness";
import { repository } from "./paths";

const picture = readFileSync(join(repository, "build/appicon.png"));
const square = (size: number) => `<svg xmlns="http://www.w3.org/2000/svg" width="${size}" height="${size}"/>`;
const parts = Array.from({ length: 60 }, (_, n) => `## Part ${n}\n\nText of part ${n}.\n`).join("\n");

async function show(page: Page, name: string, mode: string) {
  await page.getByRole("treeitem", { name, exact: true }).click();
  await page.getByRole("button", { name: mode, exact: true }).click();
}

test("a page shows the files that its styles name, follows them, and keeps its scroll", async ({ app, page }) => {
  app.write({
    "a.html": `<link rel=stylesheet href=css/site.css><h1>Page</h1><img alt=set srcset="img/my%20logo.png 0.5x, img/a.svg 1x">
      <p style="height: 3000px; background: url('img/my logo.png')">tall</p><img alt=lost src=img/lost.svg>`,
    "css/site.css": `@import "parts/base.css" screen; @import url(print.css) print; /* url(no.png) */ h1::after { content: "url(no.png)" }`,
    "css/parts/base.css": `@import "../site.css"; h1 { color: rgb(1, 2, 3); background: url(../../img/a.svg) }`,
    "css/print.css": "h1 { color: red }",
    "img/a.svg": square(10),
    "img/my logo.png": picture,
  });
  await app.start();
  await show(page, "a.html", "Split");
  const frame = page.frameLocator("iframe");
  const heading = frame.getByRole("heading");
  await expect(heading).toHaveCSS("color", "rgb(1, 2, 3)");
  await expect(heading).toHaveCSS("background-image", /data:image\/svg/);
  await expect(frame.getByText("tall")).toHaveCSS("background-image", /data:image\/png/);
  await expect(frame.getByAltText("set")).toHaveJSProperty("naturalWidth", 10);
  await expect(page.locator(".preview-note")).toHaveText("Could not be loaded: img/lost.svg");
  await expectAccessible(page);

  await heading.evaluate(
    () =>
      new Promise((done) => {
        addEventListener("scroll", done);
        scrollTo(0, 900);
      }),
  );
  app.write({ "css/parts/base.css": "h1 { color: rgb(4, 5, 6) }", "img/a.svg": square(20), "img/lost.svg": square(5) });
  await expect(heading).toHaveCSS("color", "rgb(4, 5, 6)");
  await expect(frame.getByAltText("set")).toHaveJSProperty("naturalWidth", 20);
  await expect(page.locator(".preview-note")).toHaveCount(0);
  await page.locator(".view-lines").click();
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.insertText("typed");
  await expect(frame.locator("body")).toContainText("typed");
  await expect.poll(() => heading.evaluate(() => scrollY)).toBeGreaterThan(850);
});

test("a README's HTML shows as on GitHub, and its links lead to headings, lines and folders", async ({ app, page }) => {
  app.write({
    "README.md": `<p align="center"><img src="logo.png" width="40" alt="logo"><br>Centred</p>

<details><summary>More</summary>

Folded <b style="position: fixed" id="root">text</b>

</details>
<style>body { display: none }</style><script>document.title = "ran"</script><iframe src="logo.png"></iframe>

> [!WARNING]
> Mind the gap.

[again](#part-3-1) [far](docs/guide.md#part-40) [line](src/long.py#L200) [folder](src/) [dead](gone.md)

${parts}
## Part 3
`,
    "docs/guide.md": parts,
    "src/long.py": "pass\n".repeat(300),
    "logo.png": picture,
  });
  await app.start();
  await show(page, "README.md", "Preview");
  const article = page.getByRole("article");
  const follow = (name: string) => article.getByRole("link", { name }).press("Enter");
  await expect(article.getByText("Centred")).toHaveCSS("text-align", /center/);
  await expect(article.getByRole("img", { name: "logo" })).toHaveCSS("width", "40px");
  await expect(article.getByText("Folded")).toBeHidden();
  await article.getByText("More").click();
  await expect(article.getByText("Folded")).toBeVisible();
  await expect(article.locator("script, style, iframe, [style], #root")).toHaveCount(0);
  await expect(article.getByRole("blockquote")).toHaveText("warning Mind the gap.");
  await expect(article).not.toContainText(/display|document/);
  await expectAccessible(page);

  await follow("again");
  await expect(article.getByRole("heading", { name: "Part 3", exact: true }).last()).toBeInViewport();
  await follow("dead");
  await expect(page.getByText("The link leads to gone.md")).toBeVisible();
  await follow("folder");
  await expect(page.getByRole("treeitem", { name: "src" })).toHaveAttribute("aria-selected", "true");
  await follow("line");
  await expect(page.getByRole("contentinfo")).toContainText("Ln 200");
  await page.getByRole("tab", { name: "README.md" }).click();
  await follow("far");
  await expect(page.getByRole("tab", { name: "guide.md" })).toHaveAttribute("aria-selected", "true");
  await expect(article.getByRole("heading", { name: "Part 40" })).toBeInViewport();
});

test("the source and its preview scroll together", async ({ app, page }) => {
  app.write({ "a.md": `<!--${"\n".repeat(200)}-->\n\n${parts}` });
  await app.start();
  await show(page, "a.md", "Split");
  const heading = (name: string) => page.getByRole("article").getByRole("heading", { name, exact: true });
  await expect(heading("Part 0")).toBeInViewport();
  await page.locator(".editor-slot").click();
  await page.keyboard.press("ControlOrMeta+End");
  await expect(heading("Part 59")).toBeInViewport();
  await page.getByRole("article").hover();
  await heading("Part 20").evaluate((element) => element.scrollIntoView());
  await expect(page.locator(".view-lines")).toContainText(/Part\s21/);
});
