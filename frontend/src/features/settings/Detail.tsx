import { ArrowLeft } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { IconButton } from "../../ui";

/** The head of a page that shows one item of a list. */
export function DetailTitle(props: { title: string; back: string; onBack: () => void; children?: ReactNode }) {
  return (
    <div className="detail-title">
      <IconButton icon={ArrowLeft} label={props.back} onClick={props.onBack} autoFocus />
      <h3 className="truncate">{props.title}</h3>
      {props.children}
    </div>
  );
}

/** Named values; the empty ones are left out. */
export function Facts({ facts }: { facts: [name: string, value: string | undefined][] }) {
  return (
    <dl className="detail-facts selectable">
      {facts
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <Fragment key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
    </dl>
  );
}

/** Text from a program, as it was printed. */
export function Printed({ label, children }: { label: string; children: string }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <pre className="printed selectable" role="log" aria-label={label} tabIndex={0}>
      {children}
    </pre>
  );
}
