import { language } from "./i18n";

export function formatBytes(bytes: number): string {
  const units = ["B", "KB", "MB", "GB", "TB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  const value = bytes / 1024 ** power;
  return `${value.toFixed(power > 0 && value < 100 ? 1 : 0)} ${units[power]}`;
}

/** The time of day for today, and the date as well for any other day. */
export function formatTime(at: number): string {
  const date = new Date(at);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(language(), { dateStyle: today ? undefined : "medium", timeStyle: "short" });
}

export const formatDollars = (cost: number) => `$${cost.toFixed(cost > 0 && cost < 0.1 ? 4 : 2)}`;

const units = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

/** How long ago a time is, in its largest unit. */
export function formatAge(at: number, now: number): string {
  const [unit, length] = units.find(([, length]) => now - at >= length) ?? ["second", Number.POSITIVE_INFINITY];
  const words = new Intl.RelativeTimeFormat(language(), { numeric: "auto", style: "short" });
  return words.format(-Math.floor((now - at) / length), unit);
}

/** Reads a number as people type it, such as $5 or 0,5. It refuses 1,000, which is one or a thousand. */
export function parseNumber(text: string): number {
  const bare = text
    .normalize("NFKC")
    .replace(/^\s*\$|\$\s*$/, "")
    .trim();
  return /^[1-9]\d{0,2},\d{3}$/.test(bare) ? Number.NaN : Number(bare.replace(",", "."));
}
