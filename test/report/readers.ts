/** Reads each format back as its consumers do, and throws where users' text has become part of its structure. */
import { execFileSync } from "node:child_process";
import { expect } from "vitest";

export interface Reading {
  /** What a person gets to see. */
  text: string;
  failed: boolean;
}

export interface XmlElement {
  tag: string;
  attributes: Record<string, string>;
  text: string;
}

/** Every element, as Python's parser (Expat) reads it. */
export function parseXml(xml: string): XmlElement[] {
  const script = `import json, sys, xml.etree.ElementTree as tree
print(json.dumps([dict(tag=e.tag, attributes=e.attrib, text=e.text or "") for e in tree.parse(sys.stdin.buffer).iter()]))`;
  return JSON.parse(execFileSync("python3", ["-S", "-c", script], { input: xml, encoding: "utf8" }));
}

function junit(xml: string): Reading {
  const elements = parseXml(xml);
  for (const { tag } of elements) expect(tag).toMatch(/^(testsuites?|testcase|failure|error|skipped|system-out)$/);
  const count = (tag: string) => String(elements.filter((element) => element.tag === tag).length);
  const totals = {
    tests: count("testcase"),
    failures: count("failure"),
    errors: count("error"),
    skipped: count("skipped"),
  };
  expect(elements[0]?.attributes).toMatchObject(totals);
  return {
    text: elements.map(({ text }) => text).join("\n"),
    failed: totals.failures !== "0" || totals.errors !== "0",
  };
}

function sarif(json: string): Reading {
  const results: { level: string; message: { text: string } }[] = JSON.parse(json).runs[0].results;
  const text = results.map(({ message }) => message.text).join("\n");
  expect(text.replace(/\{\{|\}\}/g, "")).not.toMatch(/[{}]|\]\(/);
  return { text, failed: results.some(({ level }) => level === "error") };
}

function github(output: string): Reading {
  const lines = output.split("\n").filter(Boolean);
  for (const line of lines) {
    expect(line).toMatch(/^::(error|warning|notice) (file=[^:,]+,)?(line=\d+,)?title=firedrill [a-z-]+::/);
  }
  return { text: decodeURIComponent(output), failed: lines.some((line) => line.startsWith("::error")) };
}

function markdown(output: string): Reading {
  const outsideCode = output.replace(/^(`{3,})\w*\n[\s\S]*?\n {0,3}\1`*$/gm, "").replace(/\\.|`[^`\n]+`/g, "");
  const ours =
    /^<details><summary>[\w ():']+<\/summary>$|^<\/details>$|\*\*(At|Fault|Why|Next)\*\*|^###? (?!heading)/gm;
  expect(outsideCode.replace(ours, "")).not.toMatch(/[<>[\]*`#]|:\/\//);
  for (const table of outsideCode.match(/(^\|.*\n)+/gm) ?? []) {
    expect(
      new Set(
        table
          .trim()
          .split("\n")
          .map((row) => row.split("|").length),
      ).size,
    ).toBe(1);
  }
  return { text: output.replace(/\\([^\w])/g, "$1"), failed: output.startsWith("## ❌") };
}

/** html.test.ts puts the same page to a browser. */
function html(output: string): Reading {
  expect(output).not.toMatch(/<(img|script)|<\/pre><\/details>\]/);
  const text = output
    .replace(/<[^>]*>/g, "")
    .replaceAll("&lt;", "<")
    .replaceAll("&gt;", ">");
  return { text, failed: output.includes('<header class="bad">') };
}

function terminal(output: string): Reading {
  expect(output).not.toMatch(/^\s*::|##\[/m);
  return { text: output.replace(/\s+/g, " "), failed: output.trimEnd().split("\n").at(-1)?.startsWith("✗") === true };
}

function brief(output: string): Reading {
  return { text: output, failed: !/^firedrill \w+: Passed/.test(output) };
}

function json(output: string): Reading {
  expect(output).not.toContain("##[");
  return { text: output, failed: !JSON.parse(output).ok };
}

export const READERS: Record<string, (output: string) => Reading> = {
  "json-file": json,
  junit,
  sarif,
  markdown,
  html,
  github,
  terminal,
  brief,
};
