import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { create } from "zustand";

/** What is unfolded. It lives here because the list unmounts the rows that scroll out of sight. */
const useUnfolded = create<Record<string, boolean>>(() => ({}));

export function useFold(id: string, initially = false): [open: boolean, toggle: () => void] {
  const open = useUnfolded((all) => all[id] ?? initially);
  return [open, () => useUnfolded.setState({ [id]: !open })];
}

interface Props {
  id: string;
  label: ReactNode;
  initially?: boolean;
  children: ReactNode;
}

/** A dim line that opens to more. */
export function Fold({ id, label, initially, children }: Props) {
  const [open, toggle] = useFold(id, initially);
  return (
    <div className="fold">
      <button type="button" aria-expanded={open} onClick={toggle}>
        <ChevronRight size={12} className="chevron" />
        {label}
      </button>
      {open && <div className="fold-body selectable">{children}</div>}
    </div>
  );
}
