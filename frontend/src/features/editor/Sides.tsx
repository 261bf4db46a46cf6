import { X } from "lucide-react";
import { useLayoutEffect, useRef, useState } from "react";
import { Group, Panel, Separator } from "react-resizable-panels";
import { Boundary, IconButton } from "../../ui";
import { useAppearance } from "../../ui/appearance";
import { baseName, dirName } from "../../ui/paths";
import { FileView } from "./FileView";
import { t } from "./messages";
import { closeSide, frontTab, otherTab, type Side, switchSide, type Tab, useTabs } from "./tabs";

/** In fewer pixels than this, two editors stand one above the other. */
const leastWidth = 600;

function Content({ tab, side }: { tab: Tab; side: Side }) {
  const element = useRef<HTMLDivElement>(null);
  const target = useTabs(({ split, target }) => ((split?.side ?? 0) === side ? target : undefined));
  const hasEditor = tab.file && !tab.comparing && tab.mode !== "preview" && (tab.content?.kind ?? "text") === "text";
  // Else the keys would still go to the other side.
  useLayoutEffect(() => {
    if (!target || target.keepFocus || hasEditor) return;
    const focused = document.activeElement;
    const elsewhere = focused === document.body || focused?.closest(".editor-content");
    if (elsewhere && !element.current?.contains(focused)) element.current?.focus();
  }, [target, hasEditor]);
  return (
    <div ref={element} className="editor-content" tabIndex={-1}>
      {tab.file ? <FileView tab={tab} side={side} /> : <Boundary key={tab.id}>{tab.content}</Boundary>}
    </div>
  );
}

function Half({ side }: { side: Side }) {
  const inUse = useTabs(({ split }) => split?.side === side);
  const tab = useTabs(inUse ? frontTab : otherTab);
  const take = () => useTabs.getState().split?.side !== side && switchSide();
  return (
    <Panel minSize="20%" style={{ overflow: "hidden" }}>
      <section
        className="pane"
        aria-label={t(side === 0 ? "leftSide" : "rightSide")}
        onFocus={take}
        onPointerDownCapture={take}
      >
        <div className="side-header" data-in-use={inUse || undefined}>
          <span className="truncate">{tab?.file ? baseName(tab.path) : tab?.title}</span>
          <span className="truncate spacer muted">{tab?.file && dirName(tab.path)}</span>
          <IconButton icon={X} label={t("closeSide")} onClick={() => closeSide(side)} />
        </div>
        {tab && <Content tab={tab} side={side} />}
      </section>
    </Panel>
  );
}

function Both() {
  const element = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(Number.POSITIVE_INFINITY);
  const zoom = useAppearance(({ zoom }) => zoom);
  useLayoutEffect(() => {
    const sizes = new ResizeObserver(([entry]) => entry && setWidth(entry.contentRect.width));
    if (element.current) sizes.observe(element.current);
    return () => sizes.disconnect();
  }, []);
  return (
    <Group
      elementRef={element}
      className="editor-sides"
      orientation={width < leastWidth * zoom ? "vertical" : "horizontal"}
    >
      <Half side={0} />
      <Separator className="divider" aria-label={t("resizeSides")} />
      <Half side={1} />
    </Group>
  );
}

/** What the front tab holds, and beside it another's while the editor is split. */
export function Sides({ tab }: { tab: Tab }) {
  return useTabs(({ split }) => split !== undefined) ? <Both /> : <Content tab={tab} side={0} />;
}
