import { useEffect } from "react";
import { type editor, type IDisposable, loadMonaco } from "../../../ui/monaco";

/** The scroll positions at which the source and the page show the same place. */
type Pair = Record<"source" | "page", number>;

/** Both sides rise from each pair to the next, and the two ends meet. */
function pairsOf(view: editor.ICodeEditor, page: HTMLElement): Pair[] {
  const origin = page.getBoundingClientRect().top - page.scrollTop;
  const end = {
    source: view.getScrollHeight() - view.getLayoutInfo().height,
    page: page.scrollHeight - page.clientHeight,
  };
  let last = { source: 0, page: 0 };
  const pairs = [last];
  for (const block of page.querySelectorAll<HTMLElement>("[data-line]:not(details:not([open]) *)")) {
    const source = view.getTopForLineNumber(Number(block.dataset.line));
    const next = { source, page: block.getBoundingClientRect().top - origin };
    if (next.source <= last.source || next.page <= last.page || next.source >= end.source || next.page >= end.page)
      continue;
    last = next;
    pairs.push(next);
  }
  return [...pairs, end];
}

function convert(pairs: Pair[], from: keyof Pair, to: keyof Pair, top: number): number {
  const at = pairs.findLastIndex((pair) => pair[from] <= top);
  const [before, after] = [pairs[at], pairs[at + 1]];
  if (!before || !after) return top > 0 ? (before?.[to] ?? 0) : 0;
  return before[to] + ((top - before[from]) / (after[from] - before[from])) * (after[to] - before[to]);
}

/** Scrolls a preview with the editor beside it, and the editor with it. */
export function useScrollSync(page: HTMLElement | null, model: editor.ITextModel): void {
  useEffect(() => {
    if (!page) return;
    const listeners: IDisposable[] = [];
    const listening = new AbortController();
    // Each side's answer scrolls it, which must not be answered in turn.
    let followedTo: number | undefined;
    let leading = false;
    const isBeside = (view: editor.ICodeEditor) =>
      view.getModel() === model && view.getDomNode()?.closest(".editor-split") === page.closest(".editor-split");
    const followSource = (view: editor.ICodeEditor) => {
      if (leading || !isBeside(view)) return;
      page.scrollTop = convert(pairsOf(view, page), "source", "page", view.getScrollTop());
      followedTo = page.scrollTop;
    };
    const followPage = (view?: editor.ICodeEditor) => {
      if (!view || page.scrollTop === followedTo) return;
      followedTo = undefined;
      // Typing changes the page's height, and so its scroll. That is no reason to move the text under the cursor.
      if (view.hasTextFocus() && !page.matches(":hover")) return;
      leading = true;
      view.setScrollTop(convert(pairsOf(view, page), "page", "source", page.scrollTop));
      leading = false;
    };
    loadMonaco().then(({ editor: editors }) => {
      const { signal } = listening;
      if (signal.aborted) return;
      const listen = (view: editor.ICodeEditor) =>
        listeners.push(view.onDidScrollChange(({ scrollTopChanged }) => scrollTopChanged && followSource(view)));
      editors.getEditors().forEach(listen);
      const resized = new ResizeObserver(() =>
        editors
          .getEditors()
          .filter((view) => view.hasTextFocus() || page.scrollTop === 0)
          .forEach(followSource),
      );
      resized.observe(page.firstElementChild ?? page);
      listeners.push(editors.onDidCreateEditor(listen), { dispose: () => resized.disconnect() });
      page.addEventListener("scroll", () => followPage(editors.getEditors().find(isBeside)), { signal });
    });
    return () => {
      listening.abort();
      for (const listener of listeners) listener.dispose();
    };
  }, [page, model]);
}
