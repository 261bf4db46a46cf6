/** A loop that ends in a tick. */
export function Logo({ size, dim }: { size: number; dim?: boolean }) {
  return (
    <svg
      width={size}
      height={size}
      viewBox="180 180 664 664"
      fill="none"
      strokeWidth={76}
      strokeLinecap="round"
      strokeLinejoin="round"
      aria-hidden="true"
    >
      <path d="M792 512A280 280 0 1 1 652 270" stroke={dim ? "var(--border)" : "var(--accent)"} />
      <path d="M400 510 500 610 790 320" stroke={dim ? "var(--border-strong)" : "var(--success)"} />
    </svg>
  );
}
