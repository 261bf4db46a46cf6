import { toJsxRuntime } from "hast-util-to-jsx-runtime";
import { common, createLowlight } from "lowlight";
import { Check, Copy } from "lucide-react";
import { memo, useState } from "react";
import { Fragment, jsx, jsxs } from "react/jsx-runtime";
import { IconButton } from "../Button";
import { t } from "../messages";
import { Paths } from "../Paths";
import { copyText } from "../system";

const highlighter = createLowlight(common);

/** Longer code shows plain, as highlighting it at every streamed token would be felt. */
const maxHighlighted = 30_000;

export const CodeBlock = memo(({ code, language, line }: { code: string; language?: string; line?: number }) => {
  const [copied, setCopied] = useState(false);
  const known = language && code.length <= maxHighlighted && highlighter.registered(language);
  return (
    <div className="code-block" data-line={line}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <pre tabIndex={0}>
        <code>
          {known ? toJsxRuntime(highlighter.highlight(language, code), { Fragment, jsx, jsxs }) : <Paths text={code} />}
        </code>
      </pre>
      <IconButton
        icon={copied ? Check : Copy}
        label={t(copied ? "copied" : "copy")}
        onClick={() => {
          copyText(code);
          setCopied(true);
        }}
        onPointerLeave={() => setCopied(false)}
      />
    </div>
  );
});
