import { create } from "zustand";

/** Whether this desktop has a tray to hide the window in, and what the tray says of runs that need the person. */
export const useTray = create(() => ({ available: false, waiting: "" }));
