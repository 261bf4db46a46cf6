import { createHash } from "node:crypto";
import react from "@vitejs/plugin-react";
import type { Plugin } from "vite";
import { defineConfig } from "vitest/config";
import { frameScript } from "./src/features/editor/preview/frameScript.ts";

/** The page can call into Go, so it runs only its own scripts and loads nothing from a network. */
function contentSecurityPolicy(): Plugin {
  const content = [
    "default-src 'self' wails:",
    `script-src 'self' wails: 'sha256-${createHash("sha256").update(frameScript).digest("base64")}'`,
    "style-src 'self' wails: 'unsafe-inline'",
    "img-src 'self' wails: data: blob:",
    "font-src 'self' wails: data:",
    "worker-src 'self' wails: blob:",
    "frame-src 'none'",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
  return {
    name: "content-security-policy",
    apply: "build", // the development server needs inline scripts
    transformIndexHtml: () => [
      { tag: "meta", attrs: { "http-equiv": "Content-Security-Policy", content }, injectTo: "head-prepend" },
    ],
  };
}

const toRem = (text: string) =>
  text.replace(/(\d*\.?\d+)px\b/g, (length, size: string) => (Number(size) > 1 ? `${Number(size) / 16}rem` : length));

type Sourced = { source?: { input: { file?: string } } };
const isOurs = (node: Sourced) => !node.source?.input.file?.includes("node_modules");

/** Our lengths follow the root's font size, which is how the window zooms. Hairlines stay, and so do the libraries' own sheets. */
const zoomable = {
  postcssPlugin: "zoomable",
  Declaration(node: Sourced & { value: string }) {
    if (isOurs(node)) node.value = toRem(node.value);
  },
  AtRule(node: Sourced & { params: string }) {
    if (isOurs(node)) node.params = toRem(node.params);
  },
};

/** One character past ASCII makes a webview keep a second copy of the whole script, at two bytes a character. */
const output = { minify: { compress: true, mangle: true, codegen: { removeWhitespace: true, asciiOnly: true } } };

export default defineConfig({
  plugins: [react(), contentSecurityPolicy()],
  css: { postcss: { plugins: [zoomable] } },
  build: {
    target: ["es2022", "safari16"],
    chunkSizeWarningLimit: 5000,
    reportCompressedSize: false,
    // The primitives' index would else put each of them into the first script, needed or not.
    rolldownOptions: {
      output,
      treeshake: { moduleSideEffects: [{ test: /\/src\/ui\/(index\.ts|Menu\.tsx)$/, sideEffects: false }] },
    },
  },
  worker: { rolldownOptions: { output } },
  test: { include: ["src/**/*.test.{ts,tsx}"] },
});
