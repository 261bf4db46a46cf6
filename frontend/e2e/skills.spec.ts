import { join } from "node:path";
import { expect, expectAccessible, test } from "./harness";
import { openSettings, pick } from "./settingsPage";

const greet = `---
name: greet
description: Greets someone <img src=x onerror=alert(1)>
mode: config
tags: hello
---
## 输入参数
| 参数名 | 类型 | 必填 | 说明 |
|---|---|---|---|
| who | string | 必填 | 名字 |

## 执行步骤
1. \`run: echo hello {{who}}\`
2. \`write: greeting.txt\`
`;

test("skills are listed, filtered and switched, and follow the disk", async ({ app, page }) => {
  app.write({
    ".claude/skills/code-analysis/SKILL.md": "---\nname: code-analysis\ndescription: Ours: stricter\n---\n",
    ".agents/skills/broken/SKILL.md": "# No front matter",
  });
  await app.start();
  const skills = await openSettings(page, "Skills");
  await expect(skills.getByRole("listitem", { name: "code-analysis" })).toContainText(
    /Project.*Overrides 1.*1 warning/,
  );
  await expect(skills.getByRole("listitem", { name: "broken" })).toContainText("no front matter");
  app.write({ ".agents/skills/greet/SKILL.md": greet });
  await expect(skills.getByRole("listitem", { name: "greet" })).toContainText("<img src=x");
  await expectAccessible(page);

  await skills.getByRole("switch", { name: "Enable greet" }).click();
  await expect.poll(() => app.readConfig().skills).toEqual({ disabled: ["greet"] });
  await skills.getByLabel("Filter").selectOption("problems");
  await expect(skills.getByRole("listitem")).toHaveCount(2);
  await skills.getByLabel("Filter").selectOption("all");
  await skills.getByLabel("Search skills").fill("重命名");
  await expect(skills.getByRole("listitem")).toHaveText([/^file-operations/]);
});

test("a test run checks its inputs and asks before it writes", async ({ app, page }) => {
  app.write({ ".agents/skills/greet/SKILL.md": greet });
  await app.start();
  const skills = await openSettings(page, "Skills");
  await skills.getByRole("button", { name: /^greet/ }).click();
  await expect(skills.getByRole("region", { name: "Steps" })).toContainText("write: greeting.txt");
  await expect(skills.getByRole("cell", { name: "名字" })).toBeVisible();
  await skills.getByRole("tab", { name: "Test run" }).click();
  await skills.getByRole("button", { name: "Run", exact: true }).click();
  await expect(skills.getByRole("alert")).toContainText('"who" is required');
  await skills.getByLabel("who").fill("Ann; touch oops");
  await skills.getByRole("button", { name: "Run", exact: true }).click();
  await expect(skills.getByRole("log")).toContainText("+hello Ann; touch oops");
  expect(app.read("greeting.txt")).toBeUndefined();
  await expectAccessible(page);
  await skills.getByRole("button", { name: "Allow" }).click();
  await expect(skills.getByRole("status")).toContainText("The skill finished.");
  expect([app.read("greeting.txt")?.trim(), app.read("oops")]).toEqual(["hello Ann; touch oops", undefined]);
});

test("a skill is created, edited, exported, deleted and imported", async ({ app, page }) => {
  await app.start();
  const skills = await openSettings(page, "Skills");
  await skills.getByRole("button", { name: "New skill" }).click();
  const form = page.getByRole("dialog", { name: "New skill" });
  await form.getByLabel("Name").fill("count-lines");
  await form.getByLabel("Description").fill("Counts lines.");
  await form.getByLabel("Template").selectOption("code");
  await form.getByRole("button", { name: "Create" }).click();

  await skills.getByRole("textbox", { name: "SKILL.md" }).fill("oops");
  await skills.getByRole("button", { name: "Save" }).click();
  await expect(skills.getByRole("alert")).toContainText("not saved");
  await skills.getByRole("tab", { name: "main.js" }).click();
  await skills.getByRole("textbox", { name: "main.js" }).fill("function main() { return 1 }");
  await skills.getByRole("button", { name: "Save" }).click();
  await expect.poll(() => app.read(".loopagent/skills/count-lines/main.js")).toContain("return 1 }");

  const archive = join(app.base, "count-lines.zip");
  await pick(page, "PickExportPath", archive);
  await skills.getByRole("button", { name: "Export zip" }).click();
  await expect(page.getByText(`Wrote ${archive}`)).toBeVisible();
  await skills.getByRole("button", { name: "Delete" }).click();
  await page.getByRole("dialog", { name: "Delete count-lines?" }).getByRole("button", { name: "Delete" }).click();
  await expect(skills.getByRole("listitem")).toHaveCount(3);
  await pick(page, "PickArchive", archive);
  await skills.getByRole("button", { name: "Import zip" }).click();
  await expect(skills.getByRole("listitem", { name: "count-lines" })).toContainText(/User.*Script/);
});

test("a script that is overwritten reloads, and a skill that loses its name says so", async ({ app, page }) => {
  const script = ".loopagent/skills/sum/main.js";
  app.write({
    ".loopagent/skills/sum/SKILL.md": "---\nname: sum\ndescription: Adds.\nmode: code\n---\n",
    [script]: "function main() { return 1 }",
  });
  await app.start();
  const skills = await openSettings(page, "Skills");
  await skills.getByRole("button", { name: /^sum/ }).click();
  await skills.getByRole("tab", { name: "main.js" }).click();
  const source = skills.getByRole("textbox", { name: "main.js" });
  await expect(source).toHaveValue(/return 1/);
  app.write({ [script]: "function main() { return 2 }" });
  await expect(source).toHaveValue(/return 2/);
  await source.fill("function main() { return 3 }");
  app.write({ [script]: "function main() { return 4 }" });
  await skills.getByRole("button", { name: "Overwrite" }).click();
  await expect.poll(() => app.read(script)).toContain("return 3");

  const archive = join(app.base, "sum.zip");
  await pick(page, "PickExportPath", archive);
  await skills.getByRole("button", { name: "Export zip" }).click();
  await expect(page.getByText(`Wrote ${archive}`)).toBeVisible();
  await skills.getByRole("button", { name: "All skills" }).click();
  await pick(page, "PickArchive", archive);
  await skills.getByRole("button", { name: "Import zip" }).click();
  await expect(page.getByText(/Another skill is named "sum", and is used instead: .*project/)).toBeVisible();

  await skills.getByRole("button", { name: "New skill" }).click();
  const form = page.getByRole("dialog", { name: "New skill" });
  app.write({ ".agents/skills/greet/SKILL.md": greet });
  await form.getByLabel("Name").fill("greet");
  await form.getByLabel("Description").fill("Mine.");
  await form.getByRole("combobox").last().selectOption("user");
  await form.getByRole("button", { name: "Create" }).click();
  await expect(skills.getByText('Another skill is named "greet"')).toBeVisible();
  await expectAccessible(page);
});
