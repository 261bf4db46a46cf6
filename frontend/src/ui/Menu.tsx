import { Check, type LucideIcon } from "lucide-react";
import { ContextMenu as Context, DropdownMenu as Dropdown, Popover as Pop } from "radix-ui";
import { type ReactElement, type ReactNode, useRef, useState } from "react";

export interface MenuAction {
  label: string;
  run: () => unknown;
  icon?: LucideIcon;
  /** Dim text at the right, such as a shortcut. */
  hint?: string;
  checked?: boolean;
  disabled?: boolean;
  danger?: boolean;
}

export type MenuItem = MenuAction | "separator" | false;

/** A function is called only when the menu opens. */
type Items = MenuItem[] | (() => MenuItem[]);

/** Runs the chosen action once the menu has closed and given the focus back, so that the action can take it. */
function useChoice() {
  const chosen = useRef<MenuAction>(undefined);
  const choose = (action: MenuAction) => {
    chosen.current = action;
  };
  const onCloseAutoFocus = () => {
    const action = chosen.current;
    chosen.current = undefined;
    if (action) setTimeout(action.run);
  };
  return { choose, onCloseAutoFocus };
}

function Entries({
  kit,
  items,
  choose,
}: {
  kit: typeof Dropdown | typeof Context;
  items: Items;
  choose: (action: MenuAction) => void;
}) {
  return (typeof items === "function" ? items() : items).map((item, index) => {
    const key = String(index);
    if (!item) return null;
    if (item === "separator") return <kit.Separator key={key} className="menu-separator" />;
    return (
      <kit.Item
        key={key}
        className={`menu-item ${item.danger ? "danger" : ""}`}
        disabled={item.disabled}
        onSelect={() => choose(item)}
      >
        {item.icon && <item.icon size={14} />}
        <span className="truncate spacer">{item.label}</span>
        {item.hint && (
          <span className="menu-hint" aria-hidden>
            {item.hint}
          </span>
        )}
        {item.checked && <Check size={14} />}
      </kit.Item>
    );
  });
}

/** Radix draws a deep tree even for a closed menu, so that part is left out until the first opening. */
function useOpened(): [opened: boolean, onOpenChange: () => void] {
  const [opened, setOpened] = useState(false);
  return [opened, () => setOpened(true)];
}

interface Placement {
  side?: "top" | "bottom";
  align?: "start" | "end";
}

/** A menu that its child, a button, opens. */
export function Menu({ items, children, side, align = "start" }: Placement & { items: Items; children: ReactElement }) {
  const { choose, onCloseAutoFocus } = useChoice();
  const [opened, onOpenChange] = useOpened();
  return (
    <Dropdown.Root modal={false} onOpenChange={onOpenChange}>
      <Dropdown.Trigger asChild>{children}</Dropdown.Trigger>
      {opened && (
        <Dropdown.Portal>
          <Dropdown.Content
            className="menu"
            side={side}
            align={align}
            sideOffset={4}
            collisionPadding={8}
            onCloseAutoFocus={onCloseAutoFocus}
          >
            <Entries kit={Dropdown} items={items} choose={choose} />
          </Dropdown.Content>
        </Dropdown.Portal>
      )}
    </Dropdown.Root>
  );
}

/** A menu for a right click on its child. */
export function ContextMenu({ items, children }: { items: Items; children: ReactElement }) {
  const { choose, onCloseAutoFocus } = useChoice();
  const [opened, onOpenChange] = useOpened();
  return (
    <Context.Root modal={false} onOpenChange={onOpenChange}>
      <Context.Trigger asChild>{children}</Context.Trigger>
      {opened && (
        <Context.Portal>
          <Context.Content className="menu" collisionPadding={8} onCloseAutoFocus={onCloseAutoFocus}>
            <Entries kit={Context} items={items} choose={choose} />
          </Context.Content>
        </Context.Portal>
      )}
    </Context.Root>
  );
}

interface PopoverProps extends Placement {
  label: string;
  trigger: ReactElement;
  children: ReactNode;
  open?: boolean;
  onOpenChange?: (open: boolean) => void;
}

/** A small panel beside the button that opens it. */
export function Popover({ label, trigger, children, side, align = "start", open, onOpenChange }: PopoverProps) {
  return (
    <Pop.Root open={open} onOpenChange={onOpenChange}>
      <Pop.Trigger asChild>{trigger}</Pop.Trigger>
      <Pop.Portal>
        <Pop.Content
          className="popover"
          aria-label={label}
          side={side}
          align={align}
          sideOffset={6}
          collisionPadding={8}
        >
          {children}
        </Pop.Content>
      </Pop.Portal>
    </Pop.Root>
  );
}
