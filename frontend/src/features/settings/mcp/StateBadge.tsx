import { MCP, type Server } from "../../../bridge/mcp";
import { Badge, Button, type Tone, toast, toastError } from "../../../ui";
import { t } from "./messages";

const tones = {
  connected: "success",
  connecting: "accent",
  disconnected: "neutral",
  error: "danger",
  needs_sign_in: "warning",
  unapproved: "warning",
} as const satisfies Record<string, Tone>;

const isState = (state: string): state is keyof typeof tones => state in tones;

export function StateBadge({ server: { state } }: { server: Server }) {
  return isState(state) ? <Badge tone={tones[state]}>{t(state)}</Badge> : null;
}

/** The one action that a server's state calls for. An unapproved server has none here, since it must be read first. */
export function StateButton({ server: { name, state } }: { server: Server }) {
  const button = (label: string, act: (name: string) => Promise<void>) => (
    <Button small onClick={() => act(name).catch(toastError)}>
      {label}
    </Button>
  );
  const signIn = () => {
    toast(t("inBrowser"));
    return MCP.SignIn(name);
  };
  switch (state) {
    case "connected":
    case "connecting":
      return button(t("disconnect"), MCP.Disconnect);
    case "disconnected":
      return button(t("connect"), MCP.Connect);
    case "error":
      return button(t("retry"), MCP.Connect);
    case "needs_sign_in":
      return button(t("signIn"), signIn);
    default:
      return null;
  }
}
