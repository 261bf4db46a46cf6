import { linkScript } from "./linkScript";

interface Loaders {
  image: (src: string) => Promise<string>;
  stylesheet: (href: string) => Promise<string>;
}

const isRemote = (address: string) => /^\s*([a-z][\w+.-]*:|\/\/)/i.test(address);

/**
 * Makes a page fit for the preview frame: local images and style sheets are put into it, and it gets a policy under
 * which nothing loads and only `linkScript` runs. The frame's sandbox gives it an origin of its own, but that alone is
 * not enough, since WebKit offers the channel to Go to scripts in every frame.
 *
 * `blocked` says that the page wanted scripts or remote content.
 */
export async function sealHtml(source: string, load: Loaders): Promise<{ html: string; blocked: boolean }> {
  const page = new DOMParser().parseFromString(source, "text/html");
  let blocked = page.querySelector("script, iframe, object, embed") !== null;
  const inline = (address: string, put: (address: string) => Promise<unknown>) => {
    if (!isRemote(address)) return put(address).catch(() => {}); // a missing file is left out, as a browser would
    blocked ||= !address.startsWith("data:");
  };
  await Promise.all([
    ...[...page.querySelectorAll("img[src]")].map((image) =>
      inline(image.getAttribute("src") ?? "", async (src) => image.setAttribute("src", await load.image(src))),
    ),
    ...[...page.querySelectorAll("link[rel~=stylesheet][href]")].map((link) =>
      inline(link.getAttribute("href") ?? "", async (href) => {
        const textContent = (await load.stylesheet(href)).replaceAll("</", "<\\/");
        link.replaceWith(Object.assign(page.createElement("style"), { textContent }));
      }),
    ),
  ]);
  for (const element of page.querySelectorAll(
    "script, link, base, meta[http-equiv], iframe, frame, object, embed, template, noscript",
  ))
    element.remove();
  const nonce = crypto.getRandomValues(new Uint32Array(4)).join("");
  const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src 'unsafe-inline'; img-src data:; font-src data:`;
  const head = `<!doctype html><meta http-equiv="Content-Security-Policy" content="${policy}"><script nonce="${nonce}">${linkScript}</script>`;
  return { html: head + page.documentElement.outerHTML, blocked };
}
