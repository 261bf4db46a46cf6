import { frameScript } from "./frameScript";
import { Inliner } from "./Inliner";
import type { ReadLocal } from "./localFiles";

/**
 * Makes a page fit for the preview frame: local images, fonts and style sheets are put into it, and it gets a policy under
 * which nothing loads and only `frameScript` runs. The frame's sandbox gives it an origin of its own, but that alone is
 * not enough, since WebKit offers the channel to Go to scripts in every frame.
 *
 * `blocked` says that the page wanted scripts or remote content.
 */
export async function sealHtml(path: string, source: string, read: ReadLocal, scroll: () => ScrollToOptions) {
  const page = new DOMParser().parseFromString(source, "text/html");
  const scripted = page.querySelector("script, iframe, object, embed") !== null;
  const inline = new Inliner(read);
  const each = (selector: string, change: (element: Element) => Promise<unknown>) =>
    [...page.querySelectorAll(selector)].map(change);
  const attribute = (tags: string, name: string, change: (value: string) => Promise<string>) =>
    each(`:is(${tags})[${name}]`, async (element) =>
      element.setAttribute(name, await change(element.getAttribute(name) ?? "")),
    );
  const asset = (address: string) => inline.asset(path, address);
  const asStyle = (css: string) => css.replaceAll("</", "<\\/");
  await Promise.all([
    ...attribute("img, input", "src", asset),
    ...attribute("video", "poster", asset),
    ...attribute("image", "href", asset),
    ...attribute("img, source", "srcset", (list) => inline.srcset(path, list)),
    ...attribute("*", "style", (css) => inline.css([path], css)),
    ...each("style", async (style) => {
      style.textContent = asStyle(await inline.css([path], style.textContent));
    }),
    ...each("link[rel~=stylesheet][href]:not([rel~=alternate])", async (link) => {
      const textContent = asStyle(await inline.sheet([path], link.getAttribute("href") ?? ""));
      const media = link.getAttribute("media") ?? "";
      link.replaceWith(Object.assign(page.createElement("style"), { textContent, media }));
    }),
  ]);
  for (const element of page.querySelectorAll(
    "script, link, base, meta[http-equiv], iframe, frame, object, embed, template, noscript",
  ))
    element.remove();
  const nonce = crypto.getRandomValues(new Uint32Array(4)).join("");
  const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src 'unsafe-inline'; img-src data:; font-src data:`;
  const head = `<!doctype html><meta http-equiv="Content-Security-Policy" content="${policy}"><script nonce="${nonce}" data-scroll='${JSON.stringify(scroll())}'>${frameScript}</script>`;
  return {
    html: head + page.documentElement.outerHTML,
    blocked: scripted || inline.wantedRemote,
    missing: [...inline.missing].sort(),
  };
}
