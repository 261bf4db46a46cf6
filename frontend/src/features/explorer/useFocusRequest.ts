import { type RefObject, useEffect } from "react";
import { useExplorer } from "./tree";

/** Gives the element the focus when a command asks for the view that holds it. */
export function useFocusRequest(element: RefObject<HTMLElement | null>): void {
  const requested = useExplorer((state) => state.wantsFocus);
  useEffect(() => {
    if (!requested) return;
    element.current?.focus();
    if (element.current instanceof HTMLInputElement) element.current.select();
    useExplorer.setState({ wantsFocus: false });
  }, [requested, element]);
}
