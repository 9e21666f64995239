import { beforeAll, expect, it } from "vitest";
import { Sandbox } from "../support/cli.js";
import { blocksOf, PAGES, proseOf, read } from "./pages.js";

/** Flags of other programs, which the manual names on their own. */
const FOREIGN = ["--engine-strict", "--no-verify", "--preload", "--safe-mode", "--skip-trust"];

/** Each command's flags, by its words after `firedrill`. */
const commands = new Map<string, string[]>();

const flagsIn = (text: string) => text.match(/(?<![\w=-])--[a-z][a-z-]*/g) ?? [];

const spansOf = (page: string) => [...proseOf(page).matchAll(/`([^`\n]+)`/g)].map(([, code]) => code);

beforeAll(async () => {
  const sandbox = new Sandbox();
  const learn = async (words: string[]) => {
    const { stdout } = await sandbox.run([...words, "--help"]);
    commands.set(words.join(" "), (stdout.match(/^ {2}(-\w, )?--[\w-]+/gm) ?? []).flatMap(flagsIn));
    const listed = /^Commands:\n((?: {2}.*\n)*)/m.exec(stdout)?.[1] ?? "";
    for (const [, name] of listed.matchAll(/^ {2}(?!help)(\w+)/gm)) await learn([...words, name]);
  };
  await learn([]);
});

it("gives each command in the manual only flags that it has", () => {
  const calls = PAGES.flatMap((page) => {
    const shell = blocksOf(page).flatMap(({ language, text }) => (language === "sh" ? text.split("\n") : []));
    return [...shell, ...spansOf(page)].flatMap((line) => {
      const call = /(?:(?:^|\s)firedrill|dist\/cli\.js) ([a-z].*?)(?: +[#|&].*| -- .*)?$/.exec(line)?.[1];
      return call && !line.startsWith("#") ? { page, call } : [];
    });
  });
  const isWrong = ({ call }) => {
    const words = call.split(" ");
    const known = commands.get(words.slice(0, 2).join(" ")) ?? commands.get(words[0]);
    return !known || flagsIn(call.replace(/(["']).*?\1/g, "")).some((flag) => !known.includes(flag));
  };
  expect(calls.length).toBeGreaterThan(20);
  expect(calls.filter(isWrong)).toEqual([]);
});

it("names no flag on its own that no command has", () => {
  const known = [...[...commands.values()].flat(), ...FOREIGN];
  const named = PAGES.flatMap((page) =>
    spansOf(page).flatMap((code) => (/^--[a-z]/.test(code) ? { page, flag: flagsIn(code)[0] } : [])),
  );
  expect(named.length).toBeGreaterThan(20);
  expect(named.filter(({ flag }) => !known.includes(flag))).toEqual([]);
});

it("leaves no flag out of the manual", () => {
  const documented = [...PAGES.flatMap((page) => flagsIn(read(page))), "--version"];
  const all = [...commands].flatMap(([command, flags]) => flags.map((flag) => ({ command, flag })));
  expect(all.filter(({ flag }) => !documented.includes(flag))).toEqual([]);
});
