import type { editor } from "./index";

/** Words about a line. With no line they stand above the first. */
export interface LineNote {
  line?: number;
  text: string;
}

/** Shows notes under their lines, and the first of them on screen. It returns what removes them. */
export function showNotes(side: editor.ICodeEditor, notes: LineNote[]): () => void {
  const lines = side.getModel()?.getLineCount() ?? 0;
  const removals = notes.map(({ line = 0, text }) => {
    const domNode = document.createElement("div");
    const words = domNode.appendChild(document.createElement("p"));
    words.className = "line-note";
    words.textContent = text;
    const fit = () => {
      const { contentWidth, verticalScrollbarWidth } = side.getLayoutInfo();
      words.style.width = `${contentWidth - verticalScrollbarWidth}px`;
    };
    fit();
    const zone = { afterLineNumber: Math.min(line, lines), heightInPx: 28, domNode };
    let id = "";
    side.changeViewZones((zones) => {
      id = zones.addZone(zone);
    });
    const sizes = new ResizeObserver(() => {
      if (words.offsetHeight === 0) return; // out of sight
      zone.heightInPx = words.offsetHeight;
      side.changeViewZones((zones) => zones.layoutZone(id));
    });
    sizes.observe(words);
    const layout = side.onDidLayoutChange(fit);
    return () => {
      sizes.disconnect();
      layout.dispose();
      side.changeViewZones((zones) => zones.removeZone(id));
    };
  });
  if (notes[0]) side.revealLineInCenterIfOutsideViewport(Math.min(notes[0].line || 1, lines));
  return () => {
    for (const remove of removals) remove();
  };
}
