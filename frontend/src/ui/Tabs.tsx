import { type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";

interface TabsProps<T extends string> {
  label: string;
  value: T;
  tabs: readonly { value: T; label: ReactNode; title?: string }[];
  onValue: (value: T) => void;
  /** Called in place of `onValue` for a tab that an arrow key reached, where the focus has to stay. */
  onPass?: (value: T) => void;
}

/** Moves along a tab list with the arrow keys, Home and End. Give it to each tab's onKeyDown. */
export function moveAmongTabs(event: KeyboardEvent<HTMLElement>): void {
  const tabs = [...(event.currentTarget.closest("[role=tablist]")?.querySelectorAll<HTMLElement>("[role=tab]") ?? [])];
  const at = tabs.indexOf(event.currentTarget);
  const to = { ArrowLeft: at - 1, ArrowUp: at - 1, ArrowRight: at + 1, ArrowDown: at + 1, Home: 0, End: -1 }[event.key];
  if (to === undefined) return;
  event.preventDefault();
  tabs.at(to % tabs.length)?.click();
  tabs.at(to % tabs.length)?.focus();
}

/** A row of tabs. The caller shows the matching content. */
export function Tabs<T extends string>({ label, value, tabs, onValue, onPass = onValue }: TabsProps<T>) {
  const list = useRef<HTMLDivElement>(null);
  const at = tabs.findIndex((tab) => tab.value === value);
  useEffect(() => {
    const row = list.current;
    if (row && row.scrollWidth > row.clientWidth)
      row.children[at]?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [at]);
  return (
    <div
      ref={list}
      className="tabs"
      role="tablist"
      aria-label={label}
      onWheel={({ currentTarget, deltaY }) => currentTarget.scrollBy(deltaY, 0)}
    >
      {tabs.map((tab) => (
        <button
          key={tab.value}
          type="button"
          role="tab"
          title={tab.title}
          aria-selected={tab.value === value}
          tabIndex={tab === tabs[Math.max(at, 0)] ? 0 : -1}
          onClick={({ isTrusted }) => (isTrusted ? onValue : onPass)(tab.value)}
          onKeyDown={moveAmongTabs}
        >
          {tab.label}
        </button>
      ))}
    </div>
  );
}
