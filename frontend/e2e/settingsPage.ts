import type { Locator, Page } from "@playwright/test";

/** Opens a page of the settings, and returns it. */
export async function openSettings(page: Page, name: string): Promise<Locator> {
  await page.getByRole("button", { name: "Settings", exact: true }).last().click();
  await page.getByRole("tab", { name, exact: true }).click();
  return page.getByRole("tabpanel", { name });
}

/** Answers a native file dialog of Skills, which a browser cannot reach. */
export function pick(page: Page, method: "PickArchive" | "PickExportPath", path: string): Promise<void> {
  return page.evaluate(
    ([name, answer]) => {
      const { go } = window as unknown as { go: { api: { Skills: Record<string, unknown> } } };
      go.api.Skills[name] = async () => answer;
    },
    [method, path] as const,
  );
}
