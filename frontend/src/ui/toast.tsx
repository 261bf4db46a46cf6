import { X } from "lucide-react";
import { create } from "zustand";
import { type Tone, toneIcons } from "./Badge";
import { Button, IconButton } from "./Button";
import { t } from "./messages";
import { errorText } from "./say";

interface Toast {
  text: string;
  tone?: Tone;
  action?: { label: string; run: () => unknown };
}

const useToasts = create<{ shown: Toast[] }>(() => ({ shown: [] }));

function dismiss(gone: Toast) {
  useToasts.setState(({ shown }) => ({ shown: shown.filter((other) => other !== gone) }));
}

/** Shows a passing message. The same words twice show once. */
export function toast(text: string, options: Omit<Toast, "text"> = {}): void {
  const next = { text, ...options };
  useToasts.setState(({ shown }) => ({ shown: [...shown.filter((other) => other.text !== text).slice(-2), next] }));
  setTimeout(() => dismiss(next), options.tone === "danger" || options.action ? 12_000 : 4000);
}

/** Shows why a call failed: `call().catch(toastError)`. */
export function toastError(error: unknown): void {
  toast(errorText(error), { tone: "danger" });
}

export function Toasts() {
  const shown = useToasts((state) => state.shown);
  return (
    <div className="toasts" aria-live="polite">
      {shown.map((item) => {
        const { text, tone = "neutral", action } = item;
        const Icon = toneIcons[tone];
        return (
          <div key={text} className="toast" data-tone={tone} role={tone === "danger" ? "alert" : "status"}>
            <Icon size={16} />
            {/* A first word that is a name, such as a.txt, keeps its case. */}
            <p className={/^[a-z]+:? /.test(text) ? "selectable sentence" : "selectable"}>{text}</p>
            {action && (
              <Button
                small
                onClick={() => {
                  dismiss(item);
                  action.run();
                }}
              >
                {action.label}
              </Button>
            )}
            <IconButton icon={X} label={t("dismiss")} onClick={() => dismiss(item)} />
          </div>
        );
      })}
    </div>
  );
}
