import { type ComponentType, createElement } from "react";
import { create } from "zustand";
import { toastError } from "../ui";
import { firstDraw } from "./firstDraw";

/**
 * A component whose code is loaded just after the first draw, and which draws nothing until then. Unlike one from
 * `lazy`, it is there at once when it is first needed, so no key that is typed at it is lost.
 */
export function later<Props extends object>(load: () => Promise<ComponentType<Props>>): ComponentType<Props> {
  const useLoaded = create<{ component?: ComponentType<Props> }>(() => ({}));
  firstDraw.then(load).then((component) => useLoaded.setState({ component }), toastError);
  return function Later(props) {
    const { component } = useLoaded();
    return component && createElement(component, props);
  };
}
