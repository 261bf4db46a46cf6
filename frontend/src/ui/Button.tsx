import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

interface ButtonProps extends ComponentProps<"button"> {
  variant?: "default" | "primary" | "danger" | "ghost";
  small?: boolean;
  icon?: LucideIcon;
  /** Shows a spinner and takes no clicks. */
  busy?: boolean;
}

export function Button({
  variant = "default",
  small,
  icon: Icon,
  busy,
  className = "",
  disabled,
  children,
  ...rest
}: ButtonProps) {
  return (
    <button
      type="button"
      className={`button ${variant} ${small ? "small" : ""} ${className}`}
      disabled={disabled || busy}
      {...rest}
    >
      {busy ? <LoaderCircle size={14} className="spin" /> : Icon && <Icon size={14} />}
      {children}
    </button>
  );
}

interface IconButtonProps extends ComponentProps<"button"> {
  icon: LucideIcon;
  /** The tooltip, and the name for screen readers. */
  label: string;
  pressed?: boolean;
}

export function IconButton({ icon: Icon, label, pressed, className = "", ...rest }: IconButtonProps) {
  return (
    <button
      type="button"
      className={`icon-button ${className}`}
      aria-label={label}
      title={label}
      aria-pressed={pressed}
      {...rest}
    >
      <Icon size={15} />
    </button>
  );
}
