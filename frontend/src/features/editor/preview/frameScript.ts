/** The only script that runs in an HTML preview. The page's security policy allows it by its hash. */
export const frameScript = `const start = JSON.parse(document.currentScript.dataset.scroll);
const goTo = (fragment) => {
  const name = decodeURIComponent(fragment);
  const target = document.getElementById(name) ?? document.getElementsByName(name)[0];
  (name === "" ? document.documentElement : target)?.scrollIntoView();
};
addEventListener("click", (event) => {
  const link = event.target.closest("a[href], area[href]");
  if (!link) return;
  event.preventDefault();
  const href = link.getAttribute("href");
  if (href.startsWith("#")) goTo(href.slice(1));
  else parent.postMessage({ href }, "*");
});
addEventListener("load", () => {
  scrollTo({ ...start, behavior: "instant" });
  addEventListener("scroll", () => parent.postMessage({ left: scrollX, top: scrollY }, "*"));
});`;
