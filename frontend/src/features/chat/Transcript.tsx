import { useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown } from "lucide-react";
import { useCallback, useLayoutEffect, useRef, useState } from "react";
import { Files } from "../../bridge/files";
import { isRunning, pathInCheckout, useConversation } from "../../run/store";
import { openLocated } from "../../shell/links";
import { IconButton } from "../../ui";
import { FileLinks } from "../../ui/Paths";
import { useView } from "./actions";
import { t } from "./messages";
import { LiveRow, Row } from "./Rows";

const nearEnd = 24;
/** How long a scroll goes on after the wheel, key or finger that began it, in milliseconds. */
const glide = 500;

const fileLinks = { locate: (names: string[]) => Files.Locate([pathInCheckout("")], names), open: openLocated };

/** The conversation's items. Only those in sight are drawn, and the view follows the end until the person scrolls up. */
export function Transcript() {
  const items = useConversation((state) => state.items);
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const follow = useRef({ on: true, top: 0 });
  const touchedAt = useRef(-glide);
  const [behind, setBehind] = useState(false);
  const list = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: (index) => (items[index]?.kind === "step" ? 26 : 64),
    getItemKey: useCallback((index: number) => items[index]?.key ?? index, [items]),
    overscan: 10,
    useFlushSync: false,
  });

  const toEnd = useCallback(() => {
    if (!scroller.current) return;
    scroller.current.scrollTop = scroller.current.scrollHeight;
    follow.current = { on: true, top: scroller.current.scrollTop };
    setBehind(false);
  }, []);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => follow.current.on && toEnd());
    for (const element of [scroller.current, content.current]) if (element) observer.observe(element);
    const stop = useView.subscribe((now, before) => now.sent !== before.sent && toEnd());
    // What the person unfolds in a finished run must not be pushed out of sight.
    const stay = ({ target }: Event) => {
      if ((target as Element).closest("[aria-expanded]") && !isRunning(useConversation.getState()))
        follow.current.on = false;
    };
    const touch = () => {
      touchedAt.current = performance.now();
    };
    const listening = new AbortController();
    const options = { passive: true, signal: listening.signal };
    content.current?.addEventListener("click", stay, options);
    for (const type of ["wheel", "keydown", "mousedown", "touchmove"])
      scroller.current?.addEventListener(type, touch, options);
    return () => {
      observer.disconnect();
      stop();
      listening.abort();
    };
  }, [toEnd]);
  const onScroll = () => {
    if (!scroller.current) return;
    const { scrollTop: top, scrollHeight, clientHeight } = scroller.current;
    // The list also scrolls up by itself, when rows turn out smaller than it guessed.
    const byPerson = performance.now() - touchedAt.current < glide || scroller.current.matches(":active");
    const leaves = byPerson && top < follow.current.top;
    const on = scrollHeight - top - clientHeight < nearEnd || (follow.current.on && !leaves);
    follow.current = { on, top };
    setBehind(!on);
  };

  const rows = list.getVirtualItems();
  return (
    <div className="transcript">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <div ref={scroller} role="log" aria-label={t("messages")} aria-live="off" tabIndex={0} onScroll={onScroll}>
        <div ref={content} className="transcript-content">
          <div style={{ height: list.getTotalSize(), paddingTop: rows[0]?.start }}>
            {rows.map(({ key, index }) => {
              const item = items[index];
              return (
                <div key={key} ref={list.measureElement} data-index={index} className="chat-row" data-kind={item?.kind}>
                  <FileLinks value={fileLinks}>{item && <Row item={item} />}</FileLinks>
                </div>
              );
            })}
          </div>
          <LiveRow />
        </div>
      </div>
      {behind && <IconButton icon={ArrowDown} label={t("toLatest")} className="to-latest" onClick={toEnd} />}
    </div>
  );
}
