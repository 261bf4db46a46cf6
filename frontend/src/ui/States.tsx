import { CircleAlert, LoaderCircle, type LucideIcon } from "lucide-react";
import { Component, type ReactNode, Suspense } from "react";
import { type Tone, toneIcons } from "./Badge";
import { Button } from "./Button";
import { t } from "./messages";
import { errorText } from "./say";

export function Empty({
  icon: Icon,
  title,
  hint,
  children,
}: {
  icon?: LucideIcon;
  title: string;
  hint?: ReactNode;
  children?: ReactNode;
}) {
  return (
    <div className="state">
      {Icon && <Icon size={26} />}
      <strong>{title}</strong>
      {hint && <p>{hint}</p>}
      {children && <div className="hstack">{children}</div>}
    </div>
  );
}

export function Spinner({ size = 14 }: { size?: number }) {
  return <LoaderCircle size={size} className="spin" />;
}

export function Loading({ label }: { label?: string }) {
  return (
    <div className="state" role="status">
      <Spinner size={18} />
      <p>{label ?? t("loading")}</p>
    </div>
  );
}

export function ErrorState({ title, error, onRetry }: { title?: string; error: unknown; onRetry?: () => void }) {
  return (
    <div className="state" role="alert">
      <CircleAlert size={26} />
      <strong>{title ?? t("failed")}</strong>
      <p className="selectable">{errorText(error)}</p>
      {onRetry && (
        <div className="hstack">
          <Button onClick={onRetry}>{t("retry")}</Button>
        </div>
      )}
    </div>
  );
}

/** A message that stays in the page, with optional buttons. */
export function Notice({
  tone = "neutral",
  actions,
  children,
}: {
  tone?: Tone;
  actions?: ReactNode;
  children: ReactNode;
}) {
  const Icon = toneIcons[tone];
  return (
    <div className="notice" data-tone={tone} role={tone === "danger" || tone === "warning" ? "alert" : "status"}>
      <Icon size={15} />
      <div className="notice-text selectable">{children}</div>
      {actions && <div className="hstack">{actions}</div>}
    </div>
  );
}

/** Shows Loading while lazy children load, and keeps their crash from taking the window with it. */
export class Boundary extends Component<{ children: ReactNode }, { error?: unknown }> {
  override state: { error?: unknown } = {};

  static getDerivedStateFromError(error: unknown) {
    return { error };
  }

  override render() {
    if (this.state.error)
      return <ErrorState error={this.state.error} onRetry={() => this.setState({ error: undefined })} />;
    return <Suspense fallback={<Loading />}>{this.props.children}</Suspense>;
  }
}
