/**
 * WebKitGTK never sees the release that ends a drag. It takes the next press for a second button, and sends a mousedown
 * without the pointerdown that dividers and menus listen for. This sends that one.
 */
export function mendLostPress(): void {
  let dragged = false;
  let pointerId = 0;
  const listen = <Type extends keyof WindowEventMap>(type: Type, listener: (event: WindowEventMap[Type]) => void) =>
    addEventListener(type, listener, { capture: true });
  listen("dragstart", () => {
    dragged = true;
  });
  listen("pointerdown", (event) => {
    [dragged, pointerId] = [false, event.pointerId];
  });
  listen("mousedown", (event) => {
    if (!dragged) return;
    const { clientX, clientY, button, buttons } = event;
    const press = { clientX, clientY, button, buttons, pointerId, pointerType: "mouse", isPrimary: true };
    const taken = !event.target?.dispatchEvent(
      new PointerEvent("pointerdown", { ...press, bubbles: true, cancelable: true }),
    );
    if (!taken) return;
    event.preventDefault();
    event.stopPropagation();
  });
}
