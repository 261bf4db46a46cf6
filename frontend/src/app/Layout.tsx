import { ChevronLeft, ChevronRight } from "lucide-react";
import { lazy, type ReactNode, type RefObject, useLayoutEffect, useState } from "react";
import {
  Group,
  type LayoutChangedMeta,
  Panel,
  type PanelImperativeHandle,
  Separator,
  usePanelRef,
} from "react-resizable-panels";
import { Chat } from "../features/chat/Chat";
import { EditorArea } from "../features/editor/EditorArea";
import { Sidebar } from "../features/explorer/Sidebar";
import { afterFirstDraw } from "../shell/firstDraw";
import { later } from "../shell/later";
import { type PanelName, setPanel, togglePanel, usePanels } from "../shell/panels";
import { Boundary } from "../ui";
import { useAppearance } from "../ui/appearance";
import { t } from "./messages";

const FirstModel = lazy(
  afterFirstDraw(async () => ({ default: (await import("../features/settings/models/FirstModel")).FirstModel })),
);

const TerminalPanel = later(async () => (await import("../features/terminal/TerminalPanel")).TerminalPanel);

const Problems = later(async () => (await import("../features/languages/Problems")).Problems);
const ProblemsLabel = later(async () => (await import("../features/languages/Problems")).ProblemsLabel);

const GitView = lazy(() => import("../features/git/GitView"));

type PanelRef = RefObject<PanelImperativeHandle | null>;

/** The terminal minimises to its row of tabs. */
const limits = { explorer: { folded: 0, min: 180 }, terminal: { folded: 35, min: 110 }, chat: { folded: 0, min: 300 } };

/** A panel's size on screen. The zoom enlarges it only as far as that leaves the editor room. */
function sizeOf(name: PanelName): number {
  const { size } = usePanels.getState()[name];
  const room = (name === "terminal" ? innerHeight : innerWidth) * 0.3;
  return Math.min(size * useAppearance.getState().zoom, Math.max(size, room));
}

function Foldable({ name, panel, children }: { name: PanelName; panel: PanelRef; children: ReactNode }) {
  const open = usePanels((panels) => panels[name].open);
  const zoom = useAppearance(({ zoom }) => zoom);
  const min = limits[name].min * Math.min(zoom, 1); // a panel that is given less would fold
  const folded = Math.round(limits[name].folded * zoom);
  const [initial] = useState(open ? sizeOf(name) : folded);
  useLayoutEffect(() => {
    const fit = () =>
      usePanels.getState()[name].open ? panel.current?.resize(sizeOf(name)) : panel.current?.collapse();
    const stops = [
      usePanels.subscribe((now, before) => now[name].open !== before[name].open && fit()),
      useAppearance.subscribe((now, before) => now.zoom !== before.zoom && requestAnimationFrame(fit)),
    ];
    return () => {
      for (const stop of stops) stop();
    };
  }, [name, panel]);
  return (
    <Panel
      id={name}
      panelRef={panel}
      collapsible
      collapsedSize={folded}
      minSize={min}
      defaultSize={initial}
      groupResizeBehavior="preserve-pixel-size"
      style={{ overflow: "hidden" }}
    >
      <section className="pane side-pane" aria-label={t(name)} hidden={!open && folded === 0}>
        <Boundary>{children}</Boundary>
      </section>
    </Panel>
  );
}

function FoldHandle({ name }: { name: "explorer" | "chat" }) {
  const open = usePanels((panels) => panels[name].open);
  const Icon = open === (name === "explorer") ? ChevronLeft : ChevronRight;
  const label = t(open ? "fold" : "unfold", { panel: t(name) });
  return (
    <button
      type="button"
      className={`fold-handle fold-${name}`}
      aria-label={label}
      title={label}
      aria-expanded={open}
      onClick={() => togglePanel(name)}
    >
      <Icon size={12} />
    </button>
  );
}

/** Remembers the sizes that the person dragged to, but not those that a small window forced. */
function remember(panels: Partial<Record<PanelName, PanelRef>>) {
  return (_: unknown, { isUserInteraction }: LayoutChangedMeta) => {
    if (!isUserInteraction) return;
    requestAnimationFrame(() => {
      for (const [name, { current }] of Object.entries(panels)) {
        if (!current) continue;
        const size = Math.round(current.getSize().inPixels / useAppearance.getState().zoom);
        setPanel(name as PanelName, current.isCollapsed() ? { open: false } : { open: true, size });
      }
    });
  };
}

const grip = { fine: 6, coarse: 20 };

export function Layout() {
  const [explorer, terminal, chat] = [usePanelRef(), usePanelRef(), usePanelRef()];
  return (
    <Group className="layout" onLayoutChanged={remember({ explorer, chat })} resizeTargetMinimumSize={grip}>
      <Foldable name="explorer" panel={explorer}>
        <Sidebar
          git={
            <Boundary>
              <GitView />
            </Boundary>
          }
        />
      </Foldable>
      <Separator className="divider" aria-label={t("resize", { panel: t("explorer") })} />
      <Panel id="centre" minSize={280} className="centre" style={{ overflow: "hidden" }}>
        <Group orientation="vertical" onLayoutChanged={remember({ terminal })} resizeTargetMinimumSize={grip}>
          <Panel id="editor" minSize={120} style={{ overflow: "hidden" }}>
            <main className="pane">
              <Boundary>
                <EditorArea />
              </Boundary>
            </main>
          </Panel>
          <Separator className="divider" aria-label={t("resize", { panel: t("terminal") })} />
          <Foldable name="terminal" panel={terminal}>
            <TerminalPanel problems={{ label: <ProblemsLabel />, content: <Problems /> }} />
          </Foldable>
        </Group>
        <FoldHandle name="explorer" />
        <FoldHandle name="chat" />
      </Panel>
      <Separator className="divider" aria-label={t("resize", { panel: t("chat") })} />
      <Foldable name="chat" panel={chat}>
        <Chat firstModel={<FirstModel />} />
      </Foldable>
    </Group>
  );
}
