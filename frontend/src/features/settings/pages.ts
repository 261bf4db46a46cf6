import { Bell, Braces, Cpu, Keyboard, type LucideIcon, Plug, Shield, SlidersHorizontal, Sparkles } from "lucide-react";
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
  { id: "models", title: () => t("models"), icon: Cpu, component: lazy(() => import("./models/ModelsPage")) },
  { id: "mcp", title: () => t("mcp"), icon: Plug, component: lazy(() => import("./mcp/McpPage")) },
  { id: "skills", title: () => t("skills"), icon: Sparkles, component: lazy(() => import("./skills/SkillsPage")) },
  {
    id: "languages",
    title: () => t("languages"),
    icon: Braces,
    component: lazy(() => import("./languages/LanguagesPage")),
  },
  {
    id: "security",
    title: () => t("security"),
    icon: Shield,
    component: lazy(() => import("./security/SecurityPage")),
  },
  {
    id: "notifications",
    title: () => t("notifications"),
    icon: Bell,
    component: lazy(() => import("./Notifications")),
  },
  { id: "shortcuts", title: () => t("shortcuts"), icon: Keyboard, component: lazy(() => import("./Shortcuts")) },
];
