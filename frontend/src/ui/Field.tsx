import { ChevronDown } from "lucide-react";
import {
  type ComponentProps,
  type KeyboardEvent,
  type ReactNode,
  useEffect,
  useEffectEvent,
  useImperativeHandle,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import { parseNumber } from "./format";
import { isComposing } from "./ime";
import { t } from "./messages";
import { toast } from "./toast";

interface TextProps {
  /** Enter without Shift. The Enter that confirms an input method's candidate reaches neither this nor onKeyDown. */
  onEnter?: () => void;
  onValue?: (value: string) => void;
  mono?: boolean;
}

function guardKeys<E extends Element>(onEnter?: () => void, onKeyDown?: (event: KeyboardEvent<E>) => void) {
  return (event: KeyboardEvent<E>) => {
    if (isComposing(event.nativeEvent)) {
      if (event.key === "Enter" && !event.nativeEvent.isComposing) event.preventDefault(); // or a form would submit
      event.stopPropagation();
      return;
    }
    onKeyDown?.(event);
    if (onEnter && event.key === "Enter" && !event.shiftKey && !event.defaultPrevented) {
      event.preventDefault();
      onEnter();
    }
  };
}

const verbatim = { spellCheck: false, autoComplete: "off", autoCorrect: "off", autoCapitalize: "off" };

export function TextField({
  onEnter,
  onValue,
  onKeyDown,
  mono,
  className = "",
  ...rest
}: TextProps & ComponentProps<"input">) {
  return (
    <input
      {...verbatim}
      className={`field ${mono ? "mono" : ""} ${className}`}
      onKeyDown={guardKeys(onEnter, onKeyDown)}
      onChange={(event) => onValue?.(event.target.value)}
      {...rest}
    />
  );
}

/** With `grows`, it is as high as its text, within what its style allows. */
export function TextArea({
  onEnter,
  onValue,
  onKeyDown,
  mono,
  grows,
  ref,
  className = "",
  ...rest
}: TextProps & { grows?: boolean } & ComponentProps<"textarea">) {
  const own = useRef<HTMLTextAreaElement>(null);
  useImperativeHandle(ref, () => own.current as HTMLTextAreaElement);
  useLayoutEffect(() => {
    const element = own.current;
    if (!grows || !element) return;
    element.style.height = "";
    if (rest.value && element.scrollHeight > element.clientHeight)
      element.style.height = `${element.scrollHeight + element.offsetHeight - element.clientHeight}px`;
  }, [grows, rest.value]);
  return (
    <textarea
      ref={own}
      {...verbatim}
      className={`field ${mono ? "mono" : ""} ${className}`}
      onKeyDown={guardKeys(onEnter, onKeyDown)}
      onChange={(event) => onValue?.(event.target.value)}
      {...rest}
    />
  );
}

type CommitProps<T> = Omit<ComponentProps<"input">, "value" | "defaultValue"> & {
  value: T;
  onCommit: (value: T) => unknown;
};

/** A field for a setting: it commits on Enter or on leaving, then shows `value` again, so a refusal puts it back. */
export function CommitField({ value, onCommit, ...rest }: CommitProps<string>) {
  const [draft, setDraft] = useState<string>();
  // A question that onCommit asks takes the focus, which must not commit once more.
  const committing = useRef(false);
  const commit = async () => {
    if (committing.current) return;
    committing.current = true;
    try {
      if (draft !== undefined && draft !== value) await onCommit(draft.trim());
      setDraft(undefined);
    } finally {
      committing.current = false;
    }
  };
  // A field that is taken away gets no blur.
  const leave = useEffectEvent(commit);
  useEffect(() => () => void leave(), []);
  return <TextField {...rest} value={draft ?? value} onValue={setDraft} onEnter={commit} onBlur={commit} />;
}

/** A CommitField for a number. Blank is zero. */
export function NumberField({
  value,
  onCommit,
  decimal,
  least = 0,
  ...rest
}: CommitProps<number> & { decimal?: boolean; least?: number }) {
  const commit = (text: string) => {
    const number = parseNumber(text);
    if (!Number.isFinite(number)) return toast(t("notANumber", { text }), { tone: "danger" });
    if (!decimal && !Number.isSafeInteger(number)) return toast(t("notWhole", { text }), { tone: "danger" });
    if (number < least) return toast(t("tooSmall", { least: String(least) }), { tone: "danger" });
    return onCommit(number);
  };
  return <CommitField {...rest} inputMode={decimal ? "decimal" : "numeric"} value={String(value)} onCommit={commit} />;
}

interface SelectProps<T extends string> extends Omit<ComponentProps<"select">, "value"> {
  value: T;
  options: readonly { value: T; label: string }[];
  onValue: (value: T) => void;
}

export function Select<T extends string>({ options, onValue, className = "", ...rest }: SelectProps<T>) {
  return (
    <span className={`select ${className}`}>
      <select className="field" onChange={(event) => onValue(event.target.value as T)} {...rest}>
        {options.map((option) => (
          <option key={option.value} value={option.value}>
            {option.label}
          </option>
        ))}
      </select>
      <ChevronDown size={14} />
    </span>
  );
}

interface SwitchProps extends Omit<ComponentProps<"button">, "onClick"> {
  checked: boolean;
  onValue: (checked: boolean) => void;
}

export function Switch({ checked, onValue, ...rest }: SwitchProps) {
  return (
    <button
      type="button"
      role="switch"
      className="switch"
      aria-checked={checked}
      onClick={() => onValue(!checked)}
      {...rest}
    >
      <span />
    </button>
  );
}

/** A form's label above its one control, with a hint or an error below. */
export function Labelled({
  label,
  hint,
  error,
  children,
}: {
  label: string;
  hint?: ReactNode;
  error?: string;
  children: ReactNode;
}) {
  return (
    <div className="labelled">
      {/* biome-ignore lint/a11y/noLabelWithoutControl: the control is the child */}
      <label>
        <span>{label}</span>
        {children}
      </label>
      {error ? <p role="alert">{error}</p> : hint && <p>{hint}</p>}
    </div>
  );
}
