import { useVirtualizer } from "@tanstack/react-virtual";
import { useEffect, useRef } from "react";
import { useAppearance } from "./appearance";

/** A virtual list of rows of one height, which follows the zoom. */
export function useRows(count: number, height: number, padding?: { paddingStart: number; paddingEnd: number }) {
  const rowHeight = Math.round(height * useAppearance(({ zoom }) => zoom));
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 10,
    ...padding,
  });
  useEffect(() => void (rowHeight && list.measure()), [list, rowHeight]);
  return { list, scroller, rowHeight };
}
