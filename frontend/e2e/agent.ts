import type { Page } from "@playwright/test";
import { expect } from "./harness";
import { call, type ScriptedModel } from "./ScriptedModel";
import type { World } from "./World";

export const check = "python3 -m unittest -q";

/** A project with one failing test. */
export const calculator = {
  "calc.py": "def add(a, b):\n    return a - b\n",
  "test_calc.py":
    "import unittest\nfrom calc import add\n\n\nclass Add(unittest.TestCase):\n    def test_add(self):\n        self.assertEqual(add(2, 3), 5)\n",
};

export const fix = call("file_edit", { filePath: "calc.py", oldText: "a - b", newText: "a + b" });

/** Saves the scripted model as the current one, with an approval mode and the workspace's checks. */
export function configure(world: World, model: ScriptedModel, approve = "all", checks: string[] = []): void {
  world.writeConfig({
    models: { current: "scripted", saved: [model.saved("scripted")] },
    agent: { approve },
    workspaces: { [world.dir]: { checks } },
  });
}

export const input = (page: Page) => page.getByRole("textbox", { name: "Goal" });

export async function state(page: Page, goal: string): Promise<void> {
  await input(page).fill(goal);
  await input(page).press("Enter");
}

export const outcome = (page: Page) => page.getByRole("region", { name: "Outcome" }).last();

export const expectOutcome = (page: Page, label: string) =>
  expect(outcome(page).getByRole("heading", { level: 3 })).toHaveText(label);
