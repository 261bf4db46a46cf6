import { useState } from "react";
import { Runs } from "../../bridge/runs";
import { Button, Notice, toastError, useLoad } from "../../ui";
import { useView } from "./actions";
import { t } from "./messages";
import { reloadSetup } from "./terms";

/** Offers a folder with no history that of a gone folder whose files it has. */
export function Adoption() {
  const { value: former } = useLoad(Runs.FormerSelf);
  const [trust, setTrust] = useState(false);
  const [busy, setBusy] = useState(false);
  if (!former) return null;
  const adopt = async () => {
    setBusy(true);
    try {
      await Runs.Adopt(former.path, trust);
      await reloadSetup();
      useView.setState({ list: true });
    } catch (error) {
      toastError(error);
    }
    setBusy(false);
  };
  return (
    <Notice>
      <div className="adoption">
        <span>{t("formerFolder", { n: former.runs })}</span>
        <code>{former.path}</code>
        {former.trusted && (
          <label className="hstack">
            <input type="checkbox" checked={trust} onChange={(event) => setTrust(event.target.checked)} />
            {t("adoptTrust")}
          </label>
        )}
        <Button small busy={busy} onClick={adopt}>
          {t("adopt")}
        </Button>
      </div>
    </Notice>
  );
}
