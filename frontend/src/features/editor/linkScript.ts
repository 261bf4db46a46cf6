/** The only script that runs in an HTML preview. The page's security policy allows it by its hash. */
export const linkScript = `addEventListener("click", (event) => {
  const link = event.target.closest("a[href], area[href]");
  if (!link) return;
  event.preventDefault();
  const href = link.getAttribute("href");
  if (href.startsWith("#")) document.getElementById(decodeURIComponent(href.slice(1)))?.scrollIntoView();
  else parent.postMessage({ href }, "*");
});`;
