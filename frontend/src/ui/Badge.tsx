import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ComponentProps } from "react";

export type Tone = "neutral" | "accent" | "success" | "warning" | "danger";

export const toneIcons: Record<Tone, LucideIcon> = {
  neutral: Info,
  accent: Info,
  success: CircleCheck,
  warning: TriangleAlert,
  danger: CircleAlert,
};

export function Badge({
  tone = "neutral",
  icon: Icon,
  children,
  ...rest
}: { tone?: Tone; icon?: LucideIcon } & ComponentProps<"span">) {
  return (
    <span className="badge" data-tone={tone} {...rest}>
      {Icon && <Icon size={12} />}
      {children}
    </span>
  );
}
