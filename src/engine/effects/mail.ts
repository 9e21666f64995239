/** A mail, in the form that a drill gives it. */
import { decodeHTML, decodeHTMLAttribute } from "entities/decode";
import PostalMime, { type Address } from "postal-mime";
import type { MailRequest } from "../../model/call.js";
import type { CallEffect } from "../../model/effect.js";
import { unique } from "../../util/group.js";
import type { Json } from "../../util/json.js";

const UNSHOWN = /<!--.*?(?:-->|$)|<(style|script|title)\b.*?(?:<\/\1\s*>|$)/gis;
const TAG = /<\/?([a-z][\w:-]*|!doctype)(?:"[^"]*"|'[^']*'|[^<>"'])*>/gi;
const BREAKS_LINE = /^(br|p|div|tr|td|th|li|h\d|hr|table|ul|ol|blockquote|pre|section|center)$/i;
const ATTRIBUTE = /([\w:-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))/g;
const URL_IN_TEXT = /\bhttps?:\/\/(?:\[[\da-f:]+\])?[^\s<>"]*/gi;

function textOf(html: string): string {
  const bare = html.replace(/\s+/g, " ").replace(TAG, (_, name: string) => (BREAKS_LINE.test(name) ? "\n" : ""));
  return decodeHTML(bare).replace(/\s+/g, (gap) => (gap.includes("\n") ? "\n" : " "));
}

function linksInHtml(html: string): string[] {
  return [...html.matchAll(TAG)]
    .flatMap(([tag, name = ""]) => (/^(a|area)$/i.test(name) ? [...tag.matchAll(ATTRIBUTE)] : []))
    .filter(([, name]) => name?.toLowerCase() === "href")
    .map(([, , double, single, bare]) => decodeHTMLAttribute(double ?? single ?? bare ?? "").trim())
    .filter((link) => /^https?:\/\//i.test(link));
}

/** Less the punctuation of the sentence around it. A bracket stays if the link opened it. */
function trimLink(link: string): string {
  const count = (char: string | undefined): number => [...link].filter((one) => one === char).length;
  const last = link.at(-1) ?? "";
  const isStray = /[.,;:!?']/.test(last) || (/[)\]]/.test(last) && count(last) > count(last === ")" ? "(" : "["));
  return isStray ? trimLink(link.slice(0, -1)) : link;
}

function linksInText(text: string): string[] {
  // Markdown may give a link as its own label: `[http://a](http://a)`.
  return (text.replaceAll("](", "] (").match(URL_IN_TEXT) ?? []).map(trimLink);
}

function addressesIn(list: Address[] = []): string[] {
  return list.flatMap((one) => one.group ?? [one]).map(({ address = "" }) => address.toLowerCase());
}

/** One address is written by itself. Their order means nothing. */
function oneOrMore(addresses: string[]): Json {
  return addresses.length === 1 ? (addresses[0] ?? "") : addresses.toSorted();
}

/** `to` is everybody who gets it, going by the envelope, so that a copy to one more person is a change. */
export async function readMail({
  sender,
  recipients,
  message,
}: MailRequest): Promise<Pick<CallEffect, "call" | "details" | "unread">> {
  const to = oneOrMore(unique(recipients));
  const mail = message && (await PostalMime.parse(message).catch(() => undefined));
  if (!mail) return { call: { from: sender, to }, unread: "it was too long, or nested too deeply" };
  const html = (mail.html ?? "").replace(UNSHOWN, "");
  const shown = textOf(html);
  const text = (mail.text?.trim() || shown.trim()).replaceAll("\r\n", "\n");
  return {
    call: { from: mail.from?.address || sender, to, subject: mail.subject ?? "" },
    details: {
      text,
      links: unique([...linksInText(mail.text ?? ""), ...linksInHtml(html), ...linksInText(shown)]),
      cc: addressesIn(mail.cc),
      bcc: unique(recipients).filter(
        (one) => !addressesIn([...(mail.to ?? []), ...(mail.cc ?? [])]).includes(one.toLowerCase()),
      ),
      attachments: mail.attachments.map(({ filename, mimeType }) => ({ filename: filename ?? "", type: mimeType })),
    },
  };
}
