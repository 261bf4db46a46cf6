import { create } from "zustand";
import type { LoopForm } from "../../bridge/loops";

/** The loop that the dialog is open on. */
export const useEditing = create<{ form?: LoopForm }>(() => ({}));

export const edit = (form?: LoopForm) => useEditing.setState({ form });
