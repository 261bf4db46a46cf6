import type { ComponentType } from "react";
import { create } from "zustand";

export interface StatusItem {
  id: string;
  side: "left" | "right";
  /** Draws a `button` or `span` of class "status-item", or nothing. */
  component: ComponentType;
}

export const useStatusItems = create<{ items: StatusItem[] }>(() => ({ items: [] }));

/** Adds to the status bar: on the left after the branch, on the right before the tools' versions. */
export function addStatusItem(item: StatusItem): () => void {
  const others = () => useStatusItems.getState().items.filter(({ id }) => id !== item.id);
  useStatusItems.setState({ items: [...others(), item] });
  return () => useStatusItems.setState({ items: others() });
}
