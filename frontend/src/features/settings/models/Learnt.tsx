import { Models } from "../../../bridge/models";
import { Button, ErrorState, formatTime, Section, say, toastError } from "../../../ui";
import { useLive } from "../useLive";
import { t } from "./messages";

/** How models are asked differently because of their refusals. With nothing learnt, it takes no room. */
export function Learnt() {
  const { value: all, error, reload } = useLive(Models.Learnt, "models:changed");
  if (error) return <ErrorState error={error} onRetry={reload} />;
  if (!all?.length) return null;
  return (
    <Section title={t("learnt")} hint={t("learntHint")}>
      <ul className="cards">
        {all.map(({ name, server, until, changes, refusals }) => (
          <li key={`${name} ${server} ${until}`} className="card learnt">
            <div className="card-main selectable">
              <strong className="truncate">{name}</strong>
              <span className="card-note truncate">{t("learntUntil", { server, time: formatTime(until) })}</span>
              <ul>
                {changes.map((change) => (
                  <li key={change.code}>{say(change)}</li>
                ))}
              </ul>
              {refusals.length > 0 && (
                <details className="card-note">
                  <summary>{t("refusals")}</summary>
                  {refusals.map((refusal, index) => (
                    <p key={String(index)}>{say(refusal)}</p>
                  ))}
                </details>
              )}
            </div>
            <Button small aria-label={t("clearNamed", { name })} onClick={() => Models.Forget(name).catch(toastError)}>
              {t("clear")}
            </Button>
          </li>
        ))}
      </ul>
    </Section>
  );
}
