import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { type ReactNode, useEffect, useState } from "react";
import { create } from "zustand";
import { zoomed } from "./appearance";
import { Button, IconButton } from "./Button";
import { isComposing } from "./ime";
import { t } from "./messages";

interface ModalProps {
  title: string;
  onClose: () => void;
  className?: string;
  width?: number;
  /** Keeps a click outside from closing it, so that what was typed is not lost. */
  sticky?: boolean;
  children: ReactNode;
}

/** `data-refocused` tells what a dialog has opened that the person did not put the focus there. */
function giveBack(opener: Element | null): void {
  if (document.activeElement !== document.body || !(opener instanceof HTMLElement)) return;
  opener.focus();
  opener.toggleAttribute("data-refocused", true);
  opener.addEventListener("blur", () => opener.removeAttribute("data-refocused"), { once: true });
}

/** A bare modal surface, open while it is mounted. The focus starts on `data-autofocus`, else on the first field. */
export function Modal({ title, onClose, className = "", width, sticky, children }: ModalProps) {
  const [opener] = useState(document.activeElement);
  // Radix waits for a timer, and a quick key would come first.
  useEffect(() => () => queueMicrotask(() => giveBack(opener)), [opener]);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="overlay">
          <Radix.Content
            className={`dialog ${className}`}
            style={{ width: width && zoomed(width) }}
            aria-modal
            aria-describedby={undefined}
            onOpenAutoFocus={(event) => {
              const content = event.target as HTMLElement;
              event.preventDefault();
              (
                content.querySelector<HTMLElement>("[data-autofocus]") ??
                content.querySelector<HTMLElement>(".field") ??
                content
              ).focus();
            }}
            onCloseAutoFocus={(event) => {
              event.preventDefault();
              giveBack(opener);
            }}
            onEscapeKeyDown={(event) => isComposing(event) && event.preventDefault()}
            onInteractOutside={(event) =>
              (sticky || (event.target as Element).closest(".toasts")) && event.preventDefault()
            }
          >
            <Radix.Title asChild>
              <span hidden>{title}</span>
            </Radix.Title>
            {children}
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  );
}

/** A modal with a title, a body and a row of buttons. Once a field in it was changed, a click outside leaves it open. */
export function Dialog({ footer, children, width = 460, ...modal }: ModalProps & { footer?: ReactNode }) {
  const [changed, setChanged] = useState(false);
  return (
    <Modal width={width} sticky={changed} {...modal}>
      <header>
        <h2>{modal.title}</h2>
        <IconButton icon={X} label={t("close")} onClick={modal.onClose} />
      </header>
      <div className="dialog-body" onChange={() => setChanged(true)}>
        {children}
      </div>
      {footer && <footer>{footer}</footer>}
    </Modal>
  );
}

interface Question<T> {
  title: string;
  message: ReactNode;
  /** The last is the default. Cancel is added. */
  choices: { value: T; label: string; danger?: boolean }[];
}

const useQuestions = create<{ waiting: (Question<string> & { answer: (value?: string) => void })[] }>(() => ({
  waiting: [],
}));

/** Asks the person to pick; undefined if they cancel. */
export function choose<T extends string>(question: Question<T>): Promise<T | undefined> {
  return new Promise((resolve) => {
    const answer = (value?: string) => {
      useQuestions.setState(({ waiting }) => ({ waiting: waiting.filter((other) => other.answer !== answer) }));
      resolve(value as T | undefined);
    };
    useQuestions.setState(({ waiting }) => ({ waiting: [...waiting, { ...question, answer }] }));
  });
}

/** Asks yes or no. `action` names the yes, such as "Delete". */
export async function confirm(question: {
  title: string;
  message: ReactNode;
  action: string;
  danger?: boolean;
}): Promise<boolean> {
  return (
    (await choose({ ...question, choices: [{ value: "yes", label: question.action, danger: question.danger }] })) ===
    "yes"
  );
}

export function Questions() {
  const question = useQuestions((state) => state.waiting[0]);
  if (!question) return null;
  const buttons = question.choices.map((choice) => {
    const last = choice === question.choices.at(-1);
    return (
      <Button
        key={choice.value}
        variant={!last ? "default" : choice.danger ? "danger" : "primary"}
        data-autofocus={last || undefined}
        onClick={() => question.answer(choice.value)}
      >
        {choice.label}
      </Button>
    );
  });
  return (
    <Dialog
      key={question.title}
      title={question.title}
      onClose={() => question.answer()}
      footer={
        <>
          <Button variant="ghost" onClick={() => question.answer()}>
            {t("cancel")}
          </Button>
          {buttons}
        </>
      }
    >
      <div>{question.message}</div>
    </Dialog>
  );
}
