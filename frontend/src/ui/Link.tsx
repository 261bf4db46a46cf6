import type { MouseEvent, ReactNode } from "react";

/** The real address never goes into href, where a middle click or a drag could navigate the window to it. */
export function Link({ title, follow, children }: { title: string; follow: () => unknown; children?: ReactNode }) {
  const onClick = (event: MouseEvent) => {
    event.preventDefault();
    event.stopPropagation();
    follow();
  };
  return (
    // biome-ignore lint/a11y/useValidAnchor: it is a link to a reader, and wraps like one
    <a href="#link" title={title} draggable={false} onClick={onClick} onAuxClick={onClick}>
      {children}
    </a>
  );
}
