import { Check, CircleDashed, FileCode, FilePen, History, type LucideIcon, X } from "lucide-react";
import { useCallback } from "react";
import { type Evidence as Details, Runs, type Summary, type TestDetail } from "../../bridge/runs";
import { pathInCheckout } from "../../run/store";
import { request } from "../../shell/intents";
import { ErrorState, FileIcon, IconButton, type Tone, useLoad } from "../../ui";
import { language } from "../../ui/i18n";
import { Fold, useFold } from "./Fold";
import { t } from "./messages";
import { Diff, Output } from "./Output";

const shownTests = 4;

const kinds = {
  fixed: ["success", Check],
  broken: ["danger", X],
  bent: ["warning", FilePen],
  missing: ["warning", CircleDashed],
  old: ["neutral", History],
} as const satisfies Record<string, [Tone, LucideIcon]>;

type Kind = keyof typeof kinds;

/** The tests now, against the starting code. */
export function Score({ tests }: { tests: NonNullable<Summary["tests"]> }) {
  const cell = (name: Exclude<Kind, "bent"> | "passed", count: number, tone: Tone) => (
    <div data-tone={count > 0 ? tone : undefined}>
      <dt>{t(`count_${name}`)}</dt>
      <dd>{count.toLocaleString(language())}</dd>
    </div>
  );
  return (
    <dl className="score">
      {cell("passed", tests.passed, "neutral")}
      {cell("fixed", tests.fixed, "success")}
      {cell("broken", tests.broken, "danger")}
      {cell("missing", tests.missing, "warning")}
      {cell("old", tests.oldFailures, "warning")}
    </dl>
  );
}

function TestRow({ id, detail: { test, kind, path, line, output } }: { id: string; detail: TestDetail }) {
  const [tone, Icon] = kinds[kind as Kind];
  const label = (
    <>
      <span className="step-mark" data-tone={tone} role="img" aria-label={t(`kind_${kind as Kind}`)}>
        <Icon size={13} />
      </span>
      <span className="test-name mono spacer" title={test}>
        <bdi>{test}</bdi>
      </span>
    </>
  );
  return (
    <li className="test-row">
      <Fold id={id} label={label}>
        <p className="muted">{t(`about_${kind as Kind}`)}</p>
        {output && <Output text={output} />}
      </Fold>
      {path && (
        <IconButton
          icon={FileCode}
          label={t("openTest", { test })}
          onClick={() => request("openFile", { path: pathInCheckout(path), line })}
        />
      )}
    </li>
  );
}

function TestList({ run, tests, total }: { run: string; tests: TestDetail[]; total: number }) {
  const [all, toggle] = useFold(`${run} all tests`);
  if (tests.length === 0) return null;
  return (
    <>
      <ul aria-label={t("tests")}>
        {tests.slice(0, all ? undefined : shownTests).map((detail) => {
          const id = `${run} ${detail.kind} ${detail.test}`;
          return <TestRow key={id} id={id} detail={detail} />;
        })}
      </ul>
      {all && total > tests.length && <p className="verdict-more">{t("unlistedTests", { n: total - tests.length })}</p>}
      {tests.length > shownTests && (
        <button type="button" className="verdict-more" aria-expanded={all} onClick={toggle}>
          {all ? t("fewerTests") : t("moreTests", { n: tests.length - shownTests })}
        </button>
      )}
    </>
  );
}

function Review({ run, files }: { run: string; files: Details["review"] }) {
  if (files.length === 0) return null;
  return (
    <section className="verdict-review" aria-label={t("underReview")}>
      <h4>{t("underReview")}</h4>
      {files.map(({ path, verb, hunks }, index) => {
        const label = (
          <>
            <FileIcon path={path} />
            <span className="truncate mono spacer" data-verb={verb}>
              {path}
            </span>
          </>
        );
        return (
          <Fold key={path} id={`${run} review ${path}`} label={label} initially={index < 2}>
            {hunks ? <Diff text={hunks} /> : <p className="muted">{t("noDiff")}</p>}
          </Fold>
        );
      })}
    </section>
  );
}

/** The tests that a verdict names, and the changes to tests that wait for the person. */
export function Evidence({ summary: { run, ended, tests } }: { summary: Summary }) {
  const { value, error, reload } = useLoad(useCallback(() => Runs.Evidence(run), [run, ended]));
  if (error) return <ErrorState error={error} onRetry={reload} />;
  if (!value) return null;
  const total = tests ? tests.fixed + tests.broken + tests.missing + tests.oldFailures : 0;
  return (
    <>
      <TestList run={run} tests={value.tests} total={total} />
      <Review run={run} files={value.review} />
    </>
  );
}
