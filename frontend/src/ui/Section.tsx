import { cloneElement, isValidElement, type ReactNode, useId } from "react";

/** A titled group on a settings page. */
export function Section({
  title,
  hint,
  actions,
  children,
}: {
  title: string;
  hint?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}) {
  return (
    <section className="section" aria-label={title}>
      <header>
        <div className="spacer">
          <h3>{title}</h3>
          {hint && <p>{hint}</p>}
        </div>
        {actions}
      </header>
      {children}
    </section>
  );
}

/** One setting: its name and hint, and a control. A lone control with no text of its own gets the name as its label. */
export function Row({ label, hint, children }: { label: ReactNode; hint?: ReactNode; children?: ReactNode }) {
  const id = useId();
  const unnamed =
    isValidElement<Record<string, unknown>>(children) &&
    !children.props.children &&
    !children.props.label &&
    !children.props["aria-label"];
  return (
    <div className="setting">
      <div>
        <div id={id}>{label}</div>
        {hint && <p>{hint}</p>}
      </div>
      <div className="setting-control">{unnamed ? cloneElement(children, { "aria-labelledby": id }) : children}</div>
    </div>
  );
}
