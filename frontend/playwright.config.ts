import { existsSync } from "node:fs";
import { join } from "node:path";
import { defineConfig } from "@playwright/test";
import { out } from "./e2e/paths.ts";

const browsers = [
  process.env.CHROMIUM ?? "",
  "/usr/bin/chromium",
  "/usr/bin/chromium-browser",
  "/usr/bin/google-chrome",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];

export default defineConfig({
  testDir: "e2e",
  outputDir: join(out, "results"),
  workers: 1,
  timeout: 90_000,
  expect: { timeout: 20_000 },
  reporter: "list",
  use: {
    viewport: { width: 1440, height: 900 },
    locale: "en-US",
    actionTimeout: 20_000,
    launchOptions: { executablePath: browsers.find(existsSync) },
  },
  projects: [
    { name: "browser", testMatch: "*.spec.ts" },
    { name: "window", testMatch: "*.window.ts" },
    { name: "bench", testMatch: "*.bench.ts", timeout: 900_000 },
  ],
});
