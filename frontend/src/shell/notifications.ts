import { Workbench } from "../bridge/workbench";

export const notificationKinds = ["finished", "failed", "timeout", "warning", "approval"] as const;

export type NotificationKind = (typeof notificationKinds)[number];

/** Adds to the history and, if the person is in another window and their settings allow, tells the desktop. */
export function notify(kind: NotificationKind, title: string, body = ""): void {
  Workbench.Notify(kind, title, body, !document.hasFocus()).catch(() => {
    // A desktop without notifications is no fault; the history has it.
  });
}
