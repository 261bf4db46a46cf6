import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Locator, Page } from "@playwright/test";
import { expect, test } from "./harness";

/** Names and paths stay as they are, so three English words in a row are what counts as a sentence. */
async function expectChinese(place: Locator, words: string): Promise<void> {
  await expect(place).toContainText(words);
  expect(await place.innerText()).not.toMatch(/[a-z]+ [a-z]+ [a-z]+/i);
}

async function openPage(page: Page, name: string): Promise<Locator> {
  await page.getByRole("tab", { name, exact: true }).click();
  return page.getByRole("tabpanel", { name });
}

const openSettings = (page: Page) => page.getByRole("button", { name: "设置", exact: true }).last().click();

test("the Chinese window words the errors of settings, servers, skills and the gate in Chinese", async ({
  app,
  page,
}) => {
  app.writeConfig({ window: { language: "zh-CN" }, mcp: { servers: [{ name: "ghost", command: "no-such-program" }] } });
  app.write({
    ".loopagent/skills/broken/SKILL.md": "没有元数据",
    ".loopagent/skills/nameless/SKILL.md": "---\ndescription: 示例\n---\n正文",
  });
  await app.start();
  await openSettings(page);
  await page.getByLabel("每次压缩的轮数").fill("50");
  await page.keyboard.press("Enter");
  await expectChinese(page.locator(".toast"), "必须小于 “完整保留的轮数”");

  const mcp = await openPage(page, "MCP");
  await expectChinese(mcp.getByRole("listitem", { name: "ghost" }), '找不到程序 "no-such-program"');
  await mcp.getByRole("button", { name: "粘贴 JSON" }).click();
  const paste = page.getByRole("dialog", { name: "粘贴 JSON" });
  await paste.getByLabel("配置").fill('{"mcpServers": {"ghost": {"command": "a"}, "web": {"url": "nowhere"}}}');
  await paste.getByRole("button", { name: "添加并连接" }).click();
  await expectChinese(paste.getByRole("alert"), 'MCP 服务 "web"：URL 必须以');
  await paste.getByRole("button", { name: "取消" }).click();

  const skills = await openPage(page, "技能");
  await expectChinese(skills.getByRole("button", { name: /^broken/ }), "文件没有前置元数据");
  await skills.getByRole("button", { name: /^nameless/ }).click();
  await expectChinese(skills, "因此使用文件夹的名称");

  const security = await openPage(page, "安全");
  await security.getByPlaceholder("git status").fill("cat .env");
  await expectChinese(security.locator(".judgement").first(), "它涉及机密文件");

  app.write({ [join(app.home, "config.json")]: '{"agent": {"maxSteps": true}}' });
  await expect(page.getByRole("button", { name: "打开 config.json" })).toBeVisible();
  await expectChinese(page.getByRole("dialog").getByRole("alert"), '"agent.maxSteps" 必须是整数');
});

test("a folder that cannot be opened at the start is reported in Chinese", async ({ app, page }) => {
  app.writeConfig({ window: { language: "zh-CN" } });
  await app.start();
  await app.stop();
  rmSync(app.dir, { recursive: true });
  await app.start([]);
  await expectChinese(page.locator(".toast"), "不存在");
});

test("errors follow a change of language at once", async ({ app, page }) => {
  app.write({ "a.txt": "", "b.txt": "" });
  await app.start();
  await page.getByRole("button", { name: "Settings", exact: true }).last().click();
  await page.getByLabel("Language").selectOption("zh-CN");
  await expect(page.getByRole("heading", { name: "通用" })).toBeVisible();
  await page.keyboard.press("Escape");
  await page.getByRole("treeitem", { name: "a.txt" }).click();
  await page.getByRole("tree").press("F2");
  await page.getByRole("textbox", { name: "名称" }).fill("b.txt");
  await page.keyboard.press("Enter");
  await expectChinese(page.locator(".toast"), '"b.txt" 已存在');
});
