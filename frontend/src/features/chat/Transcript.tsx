import { useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown } from "lucide-react";
import { useCallback, useLayoutEffect, useRef, useState } from "react";
import { isRunning, useConversation } from "../../run/store";
import { IconButton } from "../../ui";
import { useView } from "./actions";
import { t } from "./messages";
import { LiveRow, Row } from "./Rows";

const nearEnd = 24;

/** The conversation's items. Only those in sight are drawn, and the view follows the end until the person scrolls up. */
export function Transcript() {
  const items = useConversation((state) => state.items);
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const follow = useRef({ on: true, top: 0 });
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
    const element = content.current;
    element?.addEventListener("click", stay);
    return () => {
      observer.disconnect();
      stop();
      element?.removeEventListener("click", stay);
    };
  }, [toEnd]);
  const onScroll = () => {
    if (!scroller.current) return;
    const { scrollTop: top, scrollHeight, clientHeight } = scroller.current;
    const on = scrollHeight - top - clientHeight < nearEnd || (follow.current.on && top >= follow.current.top);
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
                  {item && <Row item={item} />}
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
