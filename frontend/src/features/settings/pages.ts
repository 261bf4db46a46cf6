import { Bell, Keyboard, type LucideIcon, SlidersHorizontal } from "lucide-react";
import { type ComponentType, lazy } from "react";
import { t } from "./messages";

export interface SettingsPage {
  id: string;
  title: () => string;
  icon: LucideIcon;
  /** Draws Sections. It must also work with no workspace open. */
  component: ComponentType;
}

export const pages: SettingsPage[] = [
  { id: "general", title: () => t("general"), icon: SlidersHorizontal, component: lazy(() => import("./General")) },
  {
    id: "notifications",
    title: () => t("notifications"),
    icon: Bell,
    component: lazy(() => import("./Notifications")),
  },
  { id: "shortcuts", title: () => t("shortcuts"), icon: Keyboard, component: lazy(() => import("./Shortcuts")) },
];
