import { createContext, Fragment, type ReactNode, use, useEffect, useState } from "react";
import type { Located } from "../bridge/files";
import { Link } from "./Link";
import { findMentions, keepLocated, type Mention, wholeMention } from "./mentions";
import { decodeAddress } from "./paths";

export type FileLink = Mention & Located;

/** Inside this, the paths of files that exist are links. */
export const FileLinks = createContext<
  { locate: (names: string[]) => Promise<Located[]>; open: (link: FileLink) => void } | undefined
>(undefined);

function useLinks(text: string, find: (text: string) => Mention[]): FileLink[] {
  const files = use(FileLinks);
  const [known, setKnown] = useState<{ text: string; links: FileLink[] }>();
  useEffect(() => {
    const mentions = files ? find(text) : [];
    if (mentions.length === 0) return;
    let wanted = true;
    files?.locate(mentions.map(({ name }) => name)).then(
      (located) => wanted && setKnown({ text, links: keepLocated(mentions, located) }),
      () => {}, // it stays plain text
    );
    return () => {
      wanted = false;
    };
  }, [files, text, find]);
  return known?.text === text ? known.links : [];
}

function LinkTo({ link, children }: { link: FileLink; children: ReactNode }) {
  const files = use(FileLinks);
  return (
    <Link title={link.path} follow={() => files?.open(link)}>
      {children}
    </Link>
  );
}

/** Text, with a link for each file that it names. */
export function Paths({ text }: { text: string }) {
  const links = useLinks(text, findMentions).filter(({ isDir }) => !isDir);
  return (
    <>
      {links.map((link, at) => (
        <Fragment key={link.start}>
          {text.slice(links[at - 1]?.end ?? 0, link.start)}
          <LinkTo link={link}>{text.slice(link.start, link.end)}</LinkTo>
        </Fragment>
      ))}
      {text.slice(links.at(-1)?.end ?? 0)}
    </>
  );
}

const asOne = (href: string) => [wholeMention(decodeAddress(href))].filter(({ name }) => name);

/** A link to the file or folder at an address, or plain text if nothing is there. */
export function PathLink({ href, children }: { href: string; children: ReactNode }) {
  const [link] = useLinks(href, asOne);
  return link ? <LinkTo link={link}>{children}</LinkTo> : children;
}
