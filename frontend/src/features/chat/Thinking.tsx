import { Hourglass } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import type { Delta } from "../../bridge/runs";
import { t } from "./messages";

/** A wait shorter than this, in seconds, is not worth a number. */
const notable = 3;

const clock = (seconds: number) => `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;

/** Says how long the model has been at work, while no words come. It is redrawn once a second, and never animated. */
export function Thinking({ asking, text }: Pick<Delta, "asking" | "text">) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const heard = useRef({ text, at: now });
  if (heard.current.text !== text) heard.current = { text, at: now };
  const seconds = asking ? Math.floor((now - asking.since) / 1000) : 0;
  // Every spinner stands still meanwhile, since drawing them takes time from a model on this computer.
  useEffect(() => {
    document.body.classList.add("still");
    return () => document.body.classList.remove("still");
  }, []);
  // A call is written after the words, and shows nothing until it is whole.
  if (text && now - heard.current.at < notable * 1000) return null;

  const read = seconds >= 1 ? asking?.read : undefined;
  return (
    <p className="note thinking">
      <Hourglass size={13} />
      {read === undefined ? t("thinking") : t("readingRequest", { percent: read })}
      {read !== undefined && <progress aria-hidden max={100} value={read} />}
      {seconds >= notable && <span role="timer">{clock(seconds)}</span>}
    </p>
  );
}
