import { create } from "zustand";

/** Whether this desktop has a tray to hide the window in. */
export const useTray = create(() => ({ available: false }));
