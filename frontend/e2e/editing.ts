import type { Page } from "@playwright/test";

export const lines = (page: Page) => page.locator(".view-lines").last();
export const tabs = (page: Page) => page.getByRole("tablist", { name: "Open tabs" }).getByRole("tab");
export const row = (page: Page, name: string) => page.getByRole("treeitem", { name, exact: true });
export const open = (page: Page, name: string) => row(page, name).click();

export async function append(page: Page, text: string) {
  await lines(page).click();
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.insertText(text);
}
